"""Reads the output of `terraform show -json`. A plan holds secrets, so no message here quotes any of it."""
