"""The list of every model tried, and notes on models."""
