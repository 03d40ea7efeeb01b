"""The measures of text, gaps and lines that several parts of a figure share.

A measure that only one file uses is named at the top of that file.
"""

# Text, as multiples of its own size.
DIGIT_HEIGHT = 0.65
HALF_DIGIT = 0.32  # A baseline this far below a tick centres the tick's label on it.
LINE_HEIGHT = 1.3  # From one baseline of a paragraph to the next.
TICK_GAP = 0.3  # Between a tick's label and the edge of the plot.

# Lines, as multiples of `Look.unit`.
BOUNDARY_WIDTH = 3.5
CURVE_WIDTH = 2.6

GRID_OPACITY = 0.6  # Of grid lines, which have the theme's `rule` colour.
