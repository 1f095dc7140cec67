"""Omitted-variable bias: why a coefficient differs between a short and a long model."""
