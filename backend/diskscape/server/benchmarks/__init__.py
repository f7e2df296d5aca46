"""Stored benchmark runs, their explanations, and the planner."""
