"""Several trainings at once: comparisons and sweeps."""
