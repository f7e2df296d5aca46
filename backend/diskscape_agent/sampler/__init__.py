"""Sampling the load. Only `handover` and `service` run as root, and the other modules import as little as they can."""

SUMMARY = "record the load of the disks and NFS mounts every 10 seconds; needs no root"
