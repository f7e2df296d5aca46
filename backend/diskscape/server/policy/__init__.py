"""What people tell Diskscape: corrections to a host's SIDs and roles, and the settings of a system."""
