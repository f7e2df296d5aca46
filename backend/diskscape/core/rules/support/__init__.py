"""What rules share: their input and outcomes, advice on which they must agree, and printed fixes."""
