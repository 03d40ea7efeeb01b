"""Panels on a figure, and the one renderer that turns them into frames."""
