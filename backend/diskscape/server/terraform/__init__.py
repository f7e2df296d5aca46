"""Checks Terraform plans against the hosts that they touch. Nothing of a plan is stored or logged."""
