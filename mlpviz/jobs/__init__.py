"""Whole jobs, from a source and settings to files. The command line only calls these."""
