"""The purpose of a model, why a coefficient changed, and sensitivity to a confounder."""
