"""Studies: the state, undo stack and model history of a session, and their files."""
