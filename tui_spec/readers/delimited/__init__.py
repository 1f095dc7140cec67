"""The reader for delimited and fixed-width text, such as CSV."""
