"""Seeded gradient descent, and the callbacks that watch it."""
