"""Findings and the disk inventory as spreadsheets."""
