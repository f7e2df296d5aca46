"""Waivers: what each covers, and its life from request to end."""
