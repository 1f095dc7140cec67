"""Searches over the subsets of a model's terms: best subsets and the specification curve."""
