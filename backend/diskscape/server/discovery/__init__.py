"""Makes hosts of the VMs that show a sign of SAP, and says which of them have an agent."""
