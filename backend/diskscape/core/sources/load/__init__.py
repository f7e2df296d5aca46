"""Readers of load, and the tying of its devices to the stores of a host."""
