"""From a Spec to its sample, its triangular factor, its estimates and its diagnostics."""
