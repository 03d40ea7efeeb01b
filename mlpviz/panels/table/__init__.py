"""The panels for a table of many columns. Every mark in them is a real row or a real weight."""
