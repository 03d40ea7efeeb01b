"""The command line. It only parses; the work is in `jobs`."""
