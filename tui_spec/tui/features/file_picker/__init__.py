"""Choosing the data to open. Importing it loads no numerical library."""
