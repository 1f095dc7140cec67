"""Stata scripts: regress, newey, reghdfe or Mata. No test executes them."""
