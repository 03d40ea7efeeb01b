"""Points and their labels, from arrays and from tables."""
