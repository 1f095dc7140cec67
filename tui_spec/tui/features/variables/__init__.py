"""The variable list, finding a variable, and the scatter plot."""
