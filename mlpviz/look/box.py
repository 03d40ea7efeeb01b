"""Rectangles in pixels, measured from the top left as a page is read."""

from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def aspect(self) -> float:
        return self.width / self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, max(width, 1), max(height, 1))

    def fitted(self, aspect: float) -> "Box":
        """The largest box of this shape, at the top and centred."""
        width = min(self.width, self.height * aspect)
        return Box(self.left + (self.width - width) / 2, self.top, width, width / aspect)

    def columns(self, shares: list[float], gap: float) -> list["Box"]:
        spans = _spans(self.left, self.width, shares, gap)
        return [Box(start, self.top, length, self.height) for start, length in spans]

    def rows(self, shares: list[float], gap: float) -> list["Box"]:
        spans = _spans(self.top, self.height, shares, gap)
        return [Box(self.left, start, self.width, length) for start, length in spans]

    def snapped(self) -> "Box":
        left, top = round(self.left), round(self.top)
        return Box(left, top, max(round(self.width), 1), max(round(self.height), 1))


def _spans(
    start: float, length: float, shares: list[float], gap: float
) -> list[tuple[float, float]]:
    per_share = max(length - gap * (len(shares) - 1), 1) / sum(shares)
    return [
        (start + sum(shares[:index]) * per_share + index * gap, share * per_share)
        for index, share in enumerate(shares)
    ]
