"""Conversion of results to documents and sentences. Nothing here calls the engine."""
