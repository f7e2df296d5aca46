"""What storage costs: what Azure bills for each store, and the sums and differences at given prices."""
