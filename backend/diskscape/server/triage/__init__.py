"""Findings in bulk: their groups, and handing out, commenting, waiving and planning many at once."""
