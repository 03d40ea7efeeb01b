"""Markup that shows a bundle in a post, in the reader's light or dark."""

from html import escape
from urllib.parse import quote

_TEMPLATES = {
    "snippet.md": """\
<picture>
  <source media="(prefers-color-scheme: dark)" srcset="{folder}/small-dark.gif">
  <img src="{folder}/small.gif" width="{width}" style="max-width: 100%" alt="{alt}">
</picture>
""",
    "snippet.html": """\
<video controls autoplay loop muted playsinline poster="{folder}/poster.png"
       width="{width}" style="max-width: 100%; height: auto" aria-label="{alt}">
  <source media="(prefers-color-scheme: dark)" src="{folder}/film-dark.mp4" type="video/mp4">
  <source src="{folder}/film.mp4" type="video/mp4">
  <picture>
    <source media="(prefers-color-scheme: dark)" srcset="{folder}/poster-dark.png">
    <img src="{folder}/poster.png" width="{width}" alt="{alt}">
  </picture>
</video>
""",
}
NAMES = tuple(_TEMPLATES)


def snippets(folder: str, width: int, alt: str) -> dict[str, str]:
    """By file name, for a post that lies beside the folder."""
    # A blank line would end Markdown's HTML block, and site generators act on braces.
    safe = escape(" ".join(alt.split())).replace("{", "&#123;")
    fields = {"folder": quote(folder), "width": width, "alt": safe}
    return {name: template.format(**fields) for name, template in _TEMPLATES.items()}
