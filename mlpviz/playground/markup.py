"""The page's HTML: its template, with the style, the modules and a packed run inside."""

import hashlib
import posixpath
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from mlpviz.export.html import compacted, html_text, script_json
from mlpviz.playground.packing import ASPECT, Fields

_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";$', re.MULTILINE)
_SPACE = re.compile(
    r"""(?P<kept> "(?:\\.|[^"\\\n])*"  # A plain string.
        | ['`].* | /(?![ ]).*           # The rest of a line, from another string or a pattern.
        | \{\s(?=[{%\#]) )              # Site generators would act on these, if joined.
    | ,\s(?=[)\]}])                     # A last comma.
    | (?<=[=,:;?(\[{}*|&<>])\s | \s(?=[=:?)\]}*|&<>])  # Space beside punctuation.""",
    re.VERBOSE,
)
_OPENING = re.compile(
    rb'(<!doctype(?:(?!<body).)*<body class="mlpviz-lab"[^>]*>\s*)?<div class="mlpviz-playground',
    re.S,
)
_ENDING = re.compile(rb"</script>\s*</div>\s*(</body>\s*</html>\s*)?\Z")


def fragment(config: Fields) -> str:
    """Plain ASCII without blank lines, which reads the same in any page, Markdown included."""
    # A link holds changes to the rows, so it fits any page with the same data and controls.
    identity = script_json([config["datasets"], config["controls"]]).encode()
    return Template(_ascii(compacted(_web_file("playground.html")), "&#{};")).substitute(
        id=hashlib.sha256(identity).hexdigest()[:8],
        aspect=ASPECT,
        style=_ascii(compacted(_web_file("playground.css")), "\\{:06x}"),
        config=script_json(config),
        script=script(),
    )


def whole_page(playground: str, title: str) -> str:
    page = Template(_web_file("page.html"))
    return page.substitute(title=_ascii(html_text(title), "&#{};"), playground=playground + "\n")


def is_playground(path: Path) -> bool:
    """False for somebody's own web page, even if a playground is pasted into it."""
    text = path.read_bytes()
    is_alone = text.count(b'<div class="mlpviz-playground') == 1
    return bool(is_alone and _OPENING.match(text) and _ENDING.search(text[-200:]))


@cache
def script() -> str:
    """The modules as one block, each after those that it imports.

    A page that is opened as a file may not import others. The modules share the block's scope, so
    a name at the top of one must be in no other.
    """
    ordered: dict[str, str] = {}

    def add(name: str) -> None:
        code = _web_file(name)
        for path in _IMPORT.findall(code):
            if (needed := posixpath.normpath(f"{name}/../{path}")) not in ordered:
                add(needed)
        ordered[name] = re.sub(r"(?m)^export | // .*$", "", _IMPORT.sub("", code))

    add("main.js")
    code = compacted("\n".join(['"use strict";', "{", *ordered.values(), "}"]))
    return _ascii(_SPACE.sub(lambda found: found["kept"] or "", code), "\\u{:04x}")


def _web_file(name: str) -> str:
    return files("mlpviz.playground").joinpath("web", *name.split("/")).read_text(encoding="utf-8")


def _ascii(text: str, escape: str) -> str:
    return re.sub(r"[^\0-~]", lambda letter: escape.format(ord(letter[0])), text)
