"""Takes in reports and keeps their raw evidence."""
