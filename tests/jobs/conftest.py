from tests.cli.shell import workplace  # noqa: F401
