"""The help, the command palette and screenshots."""
