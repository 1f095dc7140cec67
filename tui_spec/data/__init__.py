"""Column and dataset types, read options, the catalog of bundled datasets, and fingerprints."""
