"""The Python calls that train. Each makes a request, as a command does."""
