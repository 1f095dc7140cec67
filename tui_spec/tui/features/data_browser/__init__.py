"""The rows of the dataset, and how its file was read."""
