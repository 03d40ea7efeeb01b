"""What a column's heading says about its role."""

import re

_ID = re.compile(
    r"(?i:#|index|idx|row(?:[ _.]?(?:names?|no|num|number))?|unnamed: ?\d+|\.\.\.\d+|level_0"
    r"|(?:s|sr|sl|serial)?[ _.]*(?:no|nr)\.?|uu?id|(?:user|customer|patient|sample)id"
    r"|(?:.*[ _.-])?id|id[ _.-].*)|.*[a-z]I[dD]"
)
_LABEL = re.compile(r"(?:class[ _.]?)?(?:labels?|target)(?:[ _.]?id)?", re.IGNORECASE)
_CLASS = re.compile(r"class(?:es|[ _.]?(?:id|name))?|outcome", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"year|month|day|week|date|time|fold|split|batch", re.IGNORECASE)
_REMARK = re.compile(r"(?:.*[ _])?(?:note|comment|remark|description)s?", re.IGNORECASE)


def says_id(heading: str) -> bool:
    return _ID.fullmatch(heading) is not None


def says_label(heading: str) -> bool:
    return _LABEL.fullmatch(heading) is not None


def says_class(heading: str) -> bool:
    """Weaker than `says_label`: a passenger's class is a feature."""
    return _CLASS.fullmatch(heading) is not None


def says_bookkeeping(heading: str) -> bool:
    """Columns that have few values, often come last, and are seldom what to predict."""
    return _BOOKKEEPING.fullmatch(heading) is not None


def says_remark(heading: str) -> bool:
    return _REMARK.fullmatch(heading) is not None
