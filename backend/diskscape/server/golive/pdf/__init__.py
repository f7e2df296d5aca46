"""A go-live record as a PDF."""
