"""The explorer without a user interface: state, undo, history, scheduling and persistence."""
