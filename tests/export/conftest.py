from tests.export.browsers import browser, visit  # noqa: F401
