"""Saving a study, resuming earlier work, and leaving without losing any."""
