"""Holds load against the limits: episodes, the verdict on a period, and what pages and rules read."""
