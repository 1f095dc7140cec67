"""The confidence level, the convention of the criteria, the theme and previews."""
