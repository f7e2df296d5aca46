"""Judges one host from its evidence. Pure: standard library only, and no database, network or clock."""
