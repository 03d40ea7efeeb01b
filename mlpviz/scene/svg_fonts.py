"""Put the typeface into an SVG, whose text stays text and must fit on any computer."""

import base64
import io

from fontTools import subset
from fontTools.ttLib import TTFont

from mlpviz.style.text import TYPEFACE, TYPEFACE_FILES


def with_typeface(svg: bytes) -> bytes:
    """The SVG with the letters that it needs, as a style rule in its first definitions."""
    letters = {*map(ord, svg.decode()), *range(ord(" "), ord("~") + 1)}
    rules = "".join(
        f"@font-face{{font-family:'{TYPEFACE}';font-weight:{weight};"
        f"src:url(data:font/woff;base64,{base64.b64encode(_woff(path, letters)).decode()})}}"
        for weight, path in TYPEFACE_FILES.items()
    )
    return svg.replace(b"<defs>", f'<defs>\n  <style type="text/css">{rules}</style>'.encode(), 1)


def _woff(path: str, letters: set[int]) -> bytes:
    options = subset.Options(hinting=False, layout_features=["kern"])
    options.drop_tables += ["BASE"]
    subsetter, file = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(unicodes=letters)
    with TTFont(path, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(file)
    return file.getvalue()
