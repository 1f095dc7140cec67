"""Dialogs, charts and text blocks that several features use."""
