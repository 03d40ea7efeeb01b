"""The command line: from flags, recipes and links to files."""
