"""Moving between tabs, views and panels, and quitting."""
