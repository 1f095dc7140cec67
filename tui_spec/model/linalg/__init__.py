"""Matrix kernels and factorizations."""
