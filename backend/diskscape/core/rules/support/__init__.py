"""What rules share: their input and outcomes, cache advice, and printed fixes."""
