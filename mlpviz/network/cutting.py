"""Cut a square into convex cells, in compiled loops.

A list of polygons is two arrays: `corners`, with a row for each, anticlockwise; and `starts`, where
polygon i has the rows from starts[i] to starts[i + 1]. A corner's first two columns are its place.
Any others are linear in the place, and are carried along.
"""

import numpy as np
from numpy import uint64  # An unsigned index needs no check for a negative value.

from mlpviz.base.arrays import Array
from mlpviz.base.compiling import compiled

_ON_THE_LINE = 1e-11  # Relative to the size of the line's coefficients.
_SAME_PLACE = 1e-9


@compiled
def _clip(source: Array, first: int, count: int, heights: Array, target: Array, at: int) -> int:
    """Write the part of a polygon whose heights are at least 0, and give the row after it."""
    for here in range(count):
        after = here + 1 if here + 1 < count else 0
        if heights[here] >= 0:
            for column in range(source.shape[1]):
                target[at, column] = source[first + here, column]
            at += 1
        if (heights[here] > 0 > heights[after]) or (heights[here] < 0 < heights[after]):
            along = heights[here] / (heights[here] - heights[after])
            for column in range(source.shape[1]):
                start = source[first + here, column]
                target[at, column] = start + along * (source[first + after, column] - start)
            at += 1
    return at


@compiled
def _first_crossing(
    stack: Array, first: int, end: int, sums: Array, layer: int, unit: int, width: int
) -> int:
    """The first unit from `unit` on whose line crosses a polygon, or else `width`."""
    for candidate in range(unit, width):
        a, b, c = sums[layer, 0, candidate], sums[layer, 1, candidate], sums[layer, 2, candidate]
        slack, above, below = _ON_THE_LINE * (abs(a) + abs(b) + abs(c)), False, False
        for corner in range(uint64(first), uint64(end)):
            height = a * stack[corner, 0] + b * stack[corner, 1] + c
            above, below = above | (height > slack), below | (height < -slack)
        if above & below:
            return candidate
    return width


@compiled
def _carry(
    sums: Array, layer: int, slopes: Array, parameters: Array, at: int, inputs: int, outputs: int
) -> None:
    """Set the next layer's sums on a cell, where this layer's neurons have these slopes."""
    for unit in range(outputs):
        sums[layer + 1, 0, unit] = sums[layer + 1, 1, unit] = 0.0
        sums[layer + 1, 2, unit] = parameters[at + inputs * outputs + unit]
    for source in range(inputs):
        slope = slopes[source]
        if slope != 0:
            a, b, c = sums[layer, 0, source], sums[layer, 1, source], sums[layer, 2, source]
            for unit in range(outputs):
                weight = slope * parameters[uint64(at + source * outputs + unit)]
                sums[layer + 1, 0, unit] += a * weight
                sums[layer + 1, 1, unit] += b * weight
                sums[layer + 1, 2, unit] += c * weight


@compiled
def cut_square(parameters: Array, sizes: Array, leaks: Array, corners: Array, starts: Array) -> int:
    """Cut the unit square by each neuron's line in turn, depth first, and count the cells.

    `parameters` has each layer's weights with its biases as a last row. Every layer but the last
    has a leak, its slope below 0. The last one's sums fill the corners' further columns.
    A cut adds at most four corners, so `corners` needs four rows for each of `starts`.
    If there are too many cells for those, the count is -1.
    """
    last, neurons = len(leaks), sizes.sum()
    offsets = np.zeros(last + 2, np.int64)
    for layer in range(last + 1):
        offsets[layer + 1] = offsets[layer] + (sizes[layer] + 1) * sizes[layer + 1]
    # On a cell, each sum is a u + b v + c. A cell's descendants are done before its siblings, so
    # one set of coefficients for each layer is enough.
    sums = np.zeros((last + 1, 3, sizes.max()))
    for index in range(offsets[1]):
        sums[0, index // sizes[1], index % sizes[1]] = parameters[index]
    stack = np.empty((4 * min(len(starts), neurons * neurons) + 4, 2))
    tasks = np.zeros((neurons + 2, 3), np.int64)  # First row, layer, and next unit.
    polygon, heights = np.empty((neurons + 4, 2)), np.empty(neurons + 4)
    for corner in range(4):
        stack[corner, 0], stack[corner, 1] = corner == 1 or corner == 2, corner >= 2
    top, end, cells, starts[0] = 0, 4, 0, 0
    while top >= 0:
        first, layer, unit = tasks[top, 0], tasks[top, 1], tasks[top, 2]
        count, width = end - first, sizes[layer + 1]
        if layer == last:
            for corner in range(count):
                u, v = stack[first + corner, 0], stack[first + corner, 1]
                row = starts[cells] + corner
                corners[row, 0], corners[row, 1] = u, v
                for k in range(width):
                    a, b, c = sums[last, 0, k], sums[last, 1, k], sums[last, 2, k]
                    corners[row, 2 + k] = a * u + b * v + c
            starts[cells + 1] = starts[cells] + count
            top, end, cells = top - 1, first, cells + 1
            continue
        if leaks[layer] != 1:
            unit = _first_crossing(stack, first, end, sums, layer, unit, width)
        if leaks[layer] == 1 or unit == width:
            tasks[top, 1], tasks[top, 2] = layer + 1, 0
            if sizes[layer + 2]:
                u = v = 0.0
                for corner in range(first, end):
                    u, v = u + stack[corner, 0] / count, v + stack[corner, 1] / count
                for k in range(width):
                    a, b, c = sums[layer, 0, k], sums[layer, 1, k], sums[layer, 2, k]
                    heights[k] = 1.0 if a * u + b * v + c > 0 else leaks[layer]
                _carry(
                    sums, layer, heights, parameters, offsets[layer + 1], width, sizes[layer + 2]
                )
            continue
        if cells + top + 2 >= len(starts):
            return -1
        a, b, c = sums[layer, 0, unit], sums[layer, 1, unit], sums[layer, 2, unit]
        slack = _ON_THE_LINE * (abs(a) + abs(b) + abs(c))
        for corner in range(count):
            u, v = stack[first + corner, 0], stack[first + corner, 1]
            polygon[corner, 0], polygon[corner, 1], height = u, v, a * u + b * v + c
            heights[corner] = height if abs(height) > slack else 0.0
        middle = _clip(polygon, 0, count, heights, stack, first)
        for corner in range(count):
            heights[corner] = -heights[corner]
        end = _clip(polygon, 0, count, heights, stack, middle)
        tasks[top, 2] = unit + 1
        top += 1
        tasks[top, 0], tasks[top, 1], tasks[top, 2] = middle, layer, unit + 1
    return cells


@compiled
def cut_by_winner(
    corners: Array, starts: Array, scores: int, kept: Array, kept_starts: Array, origins: Array
) -> int:
    """Cut polygons where the largest of their columns from `scores` on changes, and count them.

    `origins` gets each part's winner and polygon. If the parts do not fit, the count is -1.
    """
    classes, parts, kept_starts[0] = corners.shape[1] - scores, 0, 0
    longest = 0
    for cell in range(len(starts) - 1):
        longest = max(longest, starts[cell + 1] - starts[cell])
    part, heights = np.empty((longest + classes, corners.shape[1])), np.empty(longest + classes)
    for cell in range(len(starts) - 1):
        for winner in range(classes):
            at, count = kept_starts[parts], starts[cell + 1] - starts[cell]
            if at + longest + classes > len(kept) or parts == len(origins):
                return -1
            heights[:count] = 0
            _clip(corners, starts[cell], count, heights, kept, at)
            for rival in range(classes):
                size = low = high = 0.0
                for corner in range(count):
                    own, other = (
                        kept[at + corner, scores + winner],
                        kept[at + corner, scores + rival],
                    )
                    heights[corner], size = own - other, max(size, abs(own) + abs(other))
                for corner in range(count):
                    heights[corner] *= abs(heights[corner]) > _ON_THE_LINE * size
                    low, high = min(low, heights[corner]), max(high, heights[corner])
                if high == 0 and (low < 0 or rival < winner):  # Of equals, the first is kept.
                    count = 0
                    break
                if low < 0:
                    for corner in range(count):
                        for column in range(corners.shape[1]):
                            part[corner, column] = kept[at + corner, column]
                    count = _clip(part, 0, count, heights, kept, at) - at
            if count > 2:
                kept_starts[parts + 1] = at + count
                origins[parts, 0], origins[parts, 1] = winner, cell
                parts += 1
    return parts


@compiled
def by_corner_count(
    corners: Array, starts: Array, left: float, right: float, bottom: float, top: float
) -> tuple[Array, Array]:
    """The corners within these limits, triangles first, and how many polygons have each count."""
    longest = 0
    for cell in range(len(starts) - 1):
        longest = max(longest, starts[cell + 1] - starts[cell])
    places, tally, row = np.empty((len(corners), 2)), np.zeros(longest + 1, np.int64), 0
    for count in range(3, longest + 1):
        for cell in range(len(starts) - 1):
            if starts[cell + 1] - starts[cell] == count:
                tally[count] += 1
                for corner in range(starts[cell], starts[cell + 1]):
                    places[row, 0] = left + (right - left) * corners[corner, 0]
                    places[row, 1] = bottom + (top - bottom) * corners[corner, 1]
                    row += 1
    return places, tally


@compiled
def twin_edges(keys: Array, order: Array) -> Array:
    """For each edge, the other with the same key, or -1. `order` sorts the keys."""
    twins = np.full(len(keys), -1)
    for rank in range(len(order) - 1):
        edge, following = order[rank], order[rank + 1]
        gap = keys[following] - keys[edge]
        onward = keys[order[rank + 2]] - keys[following] if rank + 2 < len(order) else 1.0
        if twins[edge] < 0 and gap < _SAME_PLACE and gap <= onward:
            twins[edge], twins[following] = following, edge
    return twins


@compiled
def follow_loops(inside: Array, following: Array, twins: Array) -> Array:
    """The edges round the cells that are inside, in order, with -1 after each loop.

    Each array has an entry for each edge: its cell's state, the next edge of its cell, its twin.
    """
    loops, found = np.empty(2 * len(twins), np.int64), 0
    seen = np.zeros(len(twins), np.bool_)
    # A loop that meets the border starts there, so that no line is cut in two.
    for turn in range(2 * len(twins)):
        first = turn % len(twins)
        is_later = twins[first] >= 0 and (turn == first or inside[twins[first]])
        if seen[first] or not inside[first] or is_later:
            continue
        edge = first
        while not seen[edge]:
            seen[edge] = True
            if twins[edge] >= 0 and inside[twins[edge]]:
                edge = following[twins[edge]]  # Turn round the corner, into the neighbour.
            else:
                loops[found], found, edge = edge, found + 1, following[edge]
        loops[found], found = -1, found + 1
    return loops[:found]
