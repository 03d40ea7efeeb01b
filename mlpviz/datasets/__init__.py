"""The built-in data sets: `load("moons")`, and `catalogue()` for the list."""

from mlpviz.datasets.catalogue import catalogue, load

__all__ = ["catalogue", "load"]
