"""Panels that draw any array along the clock. They need no data and no network."""
