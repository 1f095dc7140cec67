"""Detection of the header, body and notes among the rows of a sheet or a text file."""
