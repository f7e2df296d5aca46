"""Finds a SID, host, mount or disk."""
