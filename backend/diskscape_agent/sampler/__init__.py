"""Sampling the load. Only `handover` and `service` run as root, and the other modules import as little as they can."""
