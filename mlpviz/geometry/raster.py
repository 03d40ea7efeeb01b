"""Paint polygons with a depth buffer, and find what they hide, in compiled loops.

Places are in samples from the top left. A larger depth is nearer to the viewer.
"""

import math

import numpy as np
from numpy import uint64  # An unsigned index needs no check for a negative value.

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled

_LINE_STEP = 2.0  # Samples between two tests along a line.


@compiled
def _paint_triangle(
    corners: Array, a: int, b: int, c: int, table: Array, pixels: Array, depths: Array
) -> None:
    if corners[a, 1] > corners[b, 1]:
        a, b = b, a
    if corners[b, 1] > corners[c, 1]:
        b, c = c, b
    if corners[a, 1] > corners[b, 1]:
        a, b = b, a
    x, y = corners[a, 0], corners[a, 1]
    bx, by, cx, cy = corners[b, 0] - x, corners[b, 1] - y, corners[c, 0] - x, corners[c, 1] - y
    area = bx * cy - cx * by
    if not abs(area) > 1e-9:
        return
    # The weights of b and c at a place are linear in it.
    b_across, b_down, c_across, c_down = cy / area, -cx / area, -by / area, bx / area
    depth_a, shade_a, tone_a = corners[a, 2], corners[a, 3], corners[a, 4]
    depth_b, shade_b, tone_b = (
        corners[b, 2] - depth_a,
        corners[b, 3] - shade_a,
        corners[b, 4] - tone_a,
    )
    depth_c, shade_c, tone_c = (
        corners[c, 2] - depth_a,
        corners[c, 3] - shade_a,
        corners[c, 4] - tone_a,
    )
    height, width = pixels.shape
    for row in range(max(math.ceil(y - 0.5), 0), min(math.ceil(y + cy - 0.5), height)):
        down = row + 0.5 - y
        one = cx * down / cy
        other = bx * down / by if down < by else bx + (cx - bx) * (down - by) / (cy - by)
        first = max(math.ceil(x + min(one, other) - 0.5 - 1e-6), 0)
        for column in range(first, min(math.ceil(x + max(one, other) - 0.5 + 1e-6), width)):
            across, place = column + 0.5 - x, (uint64(row), uint64(column))
            of_b, of_c = b_across * across + b_down * down, c_across * across + c_down * down
            depth = depth_a + of_b * depth_b + of_c * depth_c
            if depth > depths[place]:
                shade = int(shade_a + of_b * shade_b + of_c * shade_c)
                tone = int(tone_a + of_b * tone_b + of_c * tone_c)
                shade = min(max(shade, 0), len(table) - 1)
                tone = min(max(tone, 0), table.shape[1] - 1)
                depths[place], pixels[place] = depth, table[uint64(shade), uint64(tone)]


@compiled
def paint(corners: Array, starts: Array, table: Array, pixels: Array, depths: Array) -> None:
    """Paint convex polygons, whose corners are x, y, depth, and a row and column of `table`."""
    for polygon in range(len(starts) - 1):
        for corner in range(starts[polygon] + 2, starts[polygon + 1]):
            _paint_triangle(corners, starts[polygon], corner - 1, corner, table, pixels, depths)


@compiled
def halved(samples: Array) -> Array:
    """A pixel for each four packed samples, which are opaque or else 0."""
    pixels = np.zeros((samples.shape[0] // 2, samples.shape[1] // 2), np.uint32)
    for row in range(len(pixels)):
        for column in range(pixels.shape[1]):
            even = odd = 0  # Red and blue, then green and alpha, with room to add up.
            for corner in range(4):
                sample = samples[2 * row + corner // 2, 2 * column + corner % 2]
                even, odd = even + (sample & 0xFF00FF), odd + (sample >> 8 & 0xFF00FF)
            count = (odd >> 16) // 255
            if count == 4:
                pixels[row, column] = (even >> 2 & 0xFF00FF) | (odd >> 2 & 0xFF00FF) << 8
            elif count:
                red, green, blue = (
                    (even & 0xFFFF) // count,
                    (odd & 0xFFFF) // count,
                    (even >> 16) // count,
                )
                pixels[row, column] = red | green << 8 | blue << 16 | odd >> 18 << 24
    return pixels


@compiled
def _is_seen(x: float, y: float, depth: float, depths: Array) -> bool:
    """A place on the surface is no farther than all the samples around it."""
    height, width = depths.shape
    if not (1 <= x < width - 1 and 1 <= y < height - 1):
        return True
    for row in range(int(y) - 1, int(y) + 2):
        for column in range(int(x) - 1, int(x) + 2):
            if depth >= depths[row, column]:
                return True
    return False


@compiled
def seen_points(points: Array, depths: Array) -> Array:
    seen = np.empty(len(points), np.bool_)
    for index in range(len(points)):
        seen[index] = _is_seen(points[index, 0], points[index, 1], points[index, 2], depths)
    return seen


@compiled
def seen_parts(line: Array, depths: Array, parts: Array) -> int:
    """Write the start and end of each part of a line that is in view, and count them.

    If they do not fit into `parts`, the count is -1.
    """
    count, most = 0, depths.shape[0] + depths.shape[1]
    for index in range(len(line) - 1):
        x, y, depth = line[index, 0], line[index, 1], line[index, 2]
        dx, dy, rise = line[index + 1, 0] - x, line[index + 1, 1] - y, line[index + 1, 2] - depth
        if not math.isfinite(dx + dy):
            continue
        steps, is_open = int(min(math.hypot(dx, dy) / _LINE_STEP, most)) + 1, False
        for step in range(steps):
            along = (step + 0.5) / steps
            is_seen = _is_seen(x + along * dx, y + along * dy, depth + along * rise, depths)
            if is_seen and not is_open:
                if count == len(parts):
                    return -1
                parts[count, 0, 0], parts[count, 0, 1] = (
                    x + dx * step / steps,
                    y + dy * step / steps,
                )
                count += 1
            if is_seen:
                along = (step + 1) / steps
                parts[count - 1, 1, 0], parts[count - 1, 1, 1] = x + along * dx, y + along * dy
            is_open = is_seen
    return count
