from tests.export.browsers import browser, visit  # noqa: F401
from tests.playground.lab import lab, moons  # noqa: F401
