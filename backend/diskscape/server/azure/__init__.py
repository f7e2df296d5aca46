"""Reads VMs, disks, NICs and size limits from Azure Resource Manager. It never writes there."""
