"""Helps people find their way: to a SID, host, mount or disk, and through the first steps."""
