"""Runs the core on a host, and records its findings, snapshots and status."""
