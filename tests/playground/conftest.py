from tests.export.browsers import browser, visit  # noqa: F401
from tests.playground.lab import lab, moons, tab  # noqa: F401
