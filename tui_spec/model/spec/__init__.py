"""What is estimated, and how the result is read."""
