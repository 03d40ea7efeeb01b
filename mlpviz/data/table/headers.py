"""One name for each column, from a header of two rows."""

from collections import Counter


def joined_headings(upper: list[str], lower: list[str], prefers_upper: bool) -> list[str]:
    """A column takes the name that is its own in either row, or else both names.

    A name in the upper row also stands over the blanks to its right, as a merged cell does.
    """
    groups: list[str] = []
    for above, below in zip(upper, lower, strict=True):
        groups.append(above or (groups[-1] if groups and below else ""))
    rows = (groups, lower) if prefers_upper else (lower, groups)
    uses = [Counter(row) for row in rows]
    names = []
    for index, both in enumerate(zip(groups, lower, strict=True)):
        own = (row[index] for row, n in zip(rows, uses, strict=True) if n[row[index]] == 1)
        names.append(next(filter(None, own), " ".join(filter(None, both))))
    return names
