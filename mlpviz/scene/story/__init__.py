"""Captions over a scene, and scenes chained into a story."""
