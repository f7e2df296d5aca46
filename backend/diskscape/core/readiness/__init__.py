"""Whether a host is ready for Premium SSD v2 and for an NVMe size, and how it gets there."""
