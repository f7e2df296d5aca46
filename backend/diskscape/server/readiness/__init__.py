"""Readiness for Premium SSD v2 and NVMe: the table of the estate, and the plans of a system."""
