"""Snapshots of a user's own model: weights where it is a chain of dense layers, else samples."""
