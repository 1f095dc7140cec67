"""Pinning models, and comparing the pinned ones."""
