"""What people tell Diskscape: the policy, corrections to a host's SIDs and roles, and the settings of a system."""
