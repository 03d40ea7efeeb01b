"""Draw the frames of a figure, redrawing only the artists that change."""
