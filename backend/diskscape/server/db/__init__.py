"""Tables (a file per feature), owed work and the audit log."""
