"""A recorded run: its snapshots, what can be measured on them, and its file."""
