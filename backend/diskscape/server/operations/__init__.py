"""Running Diskscape: its own health, metrics and backups."""
