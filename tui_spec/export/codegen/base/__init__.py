"""The language-independent parts of script generation."""
