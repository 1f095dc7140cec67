"""The Textual app. It knows no feature, and importing it loads no numerical library."""
