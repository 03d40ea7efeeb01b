"""Colours, type and measures: all that makes the figures look alike."""
