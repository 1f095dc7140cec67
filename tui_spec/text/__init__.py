"""Styled text, column layout and number formats. Nothing here imports NumPy."""
