"""A team's own policy: what it holds, how it applies to a SID, and its file."""
