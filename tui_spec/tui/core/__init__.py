"""The interfaces between features and the app. Importing them loads no numerical library."""
