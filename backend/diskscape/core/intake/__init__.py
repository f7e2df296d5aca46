"""Captures made by hand: what to run, what a capture still lacks, and what of it may be stored."""
