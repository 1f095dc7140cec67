"""Predictions and forecasts at new values of the regressors."""
