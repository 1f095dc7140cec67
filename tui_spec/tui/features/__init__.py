"""The explorer's features. None imports another: they refer to each other by command id."""
