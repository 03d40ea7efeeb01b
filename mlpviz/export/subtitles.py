"""A film's captions as a WebVTT file.

It carries a checksum of its own content. Only a file with that proof is ever replaced or removed,
because the user may not have typed its name, and may have corrected or translated it.
"""

import hashlib
import re
from html import escape
from pathlib import Path

from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import (
    PathLike,
    expanded,
    is_file,
    prepare,
    real,
    refuse_other_kind,
    replacing,
)
from mlpviz.export.film import EncodePlan, SaveResult

SUBTITLES = ".vtt"
_HEADER = "WEBVTT\n\nNOTE mlpviz checksum {}\n"


def subtitles_beside(video: PathLike) -> Path | None:
    """Where an MP4's captions go."""
    return Path(video).with_suffix(SUBTITLES) if Path(video).suffix.lower() == ".mp4" else None


def check_subtitles(path: PathLike, has_cues: bool = True) -> None:
    if not has_cues:
        raise MlpvizError(f"{path} would hold captions, and this film has none. Leave it out.")
    prepare(path)
    refuse_other_kind(path, "an unchanged subtitle file from mlpviz", _is_unchanged)


def write_subtitles(plan: EncodePlan, path: Path) -> SaveResult:
    check_subtitles(path)  # It may have been edited during the drawing.
    timeline = plan.timing.timeline
    assert timeline is not None
    blocks = [
        "\n{} --> {}\n".format(*map(_clock, timeline.milliseconds(cue.frames)))
        + f"{escape(cue.text, quote=False)}\n"
        for cue in plan.film.cues
    ]
    content = _with_header("".join(blocks).encode(errors="replace"))
    with replacing(path) as draft:
        draft.write_bytes(content)
    return SaveResult(path, len(content), plan.size, len(plan), float(plan.timing.seconds))


def remove_stale(path: PathLike) -> None:
    """A player would show an earlier film's captions over the new one."""
    try:
        if is_file(path) and _is_unchanged(real(path)):
            expanded(path).unlink()
    except OSError:  # It is not ours to read or to remove.
        pass


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}.{rest % 1000:03}"


def _with_header(cues: bytes) -> bytes:
    return _HEADER.format(hashlib.sha256(cues).hexdigest()[:16]).encode() + cues


def _is_unchanged(path: Path) -> bool:
    content = path.read_bytes().replace(b"\r\n", b"\n")  # Git may have changed the line ends.
    return content == _with_header(re.sub(rb"\A(?:.*\n){3}", b"", content))
