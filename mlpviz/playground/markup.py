"""The page's HTML: its template, with the built style and script and a packed run inside."""

import hashlib
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from mlpviz.export.html import html_text, script_json
from mlpviz.playground.packing import ASPECT, Fields

_OPENING = re.compile(
    rb'(<!doctype(?:(?!<body).)*<body class="mlpviz-lab"[^>]*>\s*)?<div class="mlpviz-playground',
    re.S,
)
_ENDING = re.compile(rb"</script>\s*</div>\s*(</body>\s*</html>\s*)?\Z")


def fragment(config: Fields) -> str:
    """Plain ASCII without blank lines, which reads the same in any page, Markdown included."""
    # A link holds changes to the rows, so it fits any page with the same data and controls.
    identity = script_json([config["datasets"], config["controls"]]).encode()
    return Template(_ascii(_without_indents(_file("web", "playground.html")))).substitute(
        id=hashlib.sha256(identity).hexdigest()[:8],
        aspect=ASPECT,
        style=_file("built", "playground.css").strip(),
        config=script_json(config),
        script=_file("built", "playground.js").strip(),
    )


def whole_page(playground: str, title: str) -> str:
    page = Template(_file("web", "page.html"))
    return page.substitute(title=_ascii(html_text(title)), playground=playground + "\n")


def is_playground(path: Path) -> bool:
    """False for somebody's own web page, even if a playground is pasted into it."""
    text = path.read_bytes()
    is_alone = text.count(b'<div class="mlpviz-playground') == 1
    return bool(is_alone and _OPENING.match(text) and _ENDING.search(text[-200:]))


def _file(folder: str, name: str) -> str:
    return files("mlpviz.playground").joinpath(folder, name).read_text(encoding="utf-8")


def _without_indents(html: str) -> str:
    """Also without blank lines. At either of them, Markdown would end a block of HTML."""
    return "\n".join(line.strip() for line in html.splitlines() if line.strip())


def _ascii(html: str) -> str:
    return html.encode("ascii", "xmlcharrefreplace").decode()
