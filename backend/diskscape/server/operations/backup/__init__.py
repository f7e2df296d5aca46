"""Backups, restores and the move to PostgreSQL. One format serves both databases, and knows no table by name."""
