"""A function for each kind of figure. They draw on an axis, and compute no result."""
