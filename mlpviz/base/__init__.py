"""What every stage shares: errors, limits, settings, safe files and progress."""
