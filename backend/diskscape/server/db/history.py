"""Tables of history."""
