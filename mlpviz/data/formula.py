"""A typed function, such as y = sin(3*x). It is parsed as arithmetic and never run as code."""

import re


def is_formula(source: str) -> bool:
    """An equation, or arithmetic that could not be a file's name."""
    return bool(re.match(r"[^/\\]*=|[^.]*\bx[12]?\b[^.]*[*^()+]|\w+\([^)]*\bx[12]?\b", source))
