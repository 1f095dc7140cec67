"""The estimator interface and its implementations."""
