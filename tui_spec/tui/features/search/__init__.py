"""The specification curve and the best-subsets search."""
