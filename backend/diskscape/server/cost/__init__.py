"""What storage costs, by system and in all, and where it could cost less."""
