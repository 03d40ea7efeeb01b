"""The loop of `reference.py`, made fast: compiled for small steps, and on BLAS for large ones."""
