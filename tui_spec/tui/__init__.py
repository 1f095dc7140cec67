"""The explorer's terminal interface."""
