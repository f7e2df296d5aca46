"""Azure's limits for disks and VM sizes, and the ceiling that they give a volume."""
