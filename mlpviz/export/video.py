"""MP4 and WebM, through imageio's writer."""

import math
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlpviz.base.arrays import Array
from mlpviz.base.files import move_into_place, new_draft
from mlpviz.export.film import EncodePlan, EncoderError, Film, SaveResult, Writer
from mlpviz.export.playable import FASTEST_RATE, fastest_h264_rate, video_rate
from mlpviz.export.timeline import Timeline

# Players assume BT.709 for a picture this large, and ffmpeg's default is untagged BT.601. The
# pixels are sRGB, and Apple's players wash them out unless the transfer curve says so.
_TAGS = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
_FROM_RGB = "scale=out_color_matrix=bt709:out_range=tv:flags=area,format=yuv420p"


@dataclass(frozen=True)
class Codec:
    """A video encoder and its options."""

    name: str
    options: str
    qualities: tuple[str, ...]  # More options, for each quality level.
    even_sides: bool = False
    fastest_rate: Callable[[tuple[int, int]], int] = lambda size: FASTEST_RATE
    repeats_snapshots: bool = True  # If not, each is one frame, however slow the film is.

    def imageio_options(self, level: int = 0) -> dict[str, Any]:
        """The keywords for `imageio.get_writer`, for frames in RGB."""
        blocks = 2 if self.even_sides else 1
        return self._options(level, f"{_FROM_RGB},{_TAGS}") | {"macro_block_size": blocks}

    def _options(self, level: int, filters: str) -> dict[str, Any]:
        shared = f"-vf {filters} -filter_threads 1 -fflags +bitexact"
        return {
            "codec": self.name,
            "quality": None,
            "macro_block_size": 1,
            "output_params": f"{self.options} {self.qualities[level]} {shared}".split(),
        }

    @contextmanager
    def open(self, plan: EncodePlan, draft: Path) -> Iterator[Writer]:
        from mlpviz.export.yuv import yuv420

        (width, height), notes = plan.size, []
        size = (width + width % 2, height + height % 2) if self.even_sides else plan.size
        if size != plan.size:
            notes.append(
                "H.264 needs even sides, so {}x{} was padded to {}x{}.".format(*plan.size, *size)
            )

        rate = video_rate(plan, self.fastest_rate(size)) if self.repeats_snapshots else plan.rate
        copies = plan.video_frames(rate)
        # Ffmpeg makes the repeats that all snapshots have in common, which saves sending them.
        shared = math.gcd(*copies)

        # Imageio sees each frame as one row of grey. These options say what its bytes are.
        layout = ["-s", "{}x{}".format(*size), "-pix_fmt", "yuv420p", "-r", str(rate / shared)]
        options = self._options(plan.level, f"{_TAGS},fps={rate}") | {"input_params": layout}
        with _ffmpeg_writer(draft, options) as writer:

            def add(index: int, frame: Array) -> None:
                planes = yuv420(frame, size)
                for _ in range(copies[index] // shared):
                    _append(writer, planes[None], draft)

            def finish() -> SaveResult:
                writer.close()
                if plan.film.chapters and plan.timing.timeline:
                    _add_chapters(draft, _metadata(plan.film, plan.timing.timeline))
                if (found := _count_frames(draft)) != sum(copies):
                    raise _stopped(draft, f"the file holds {found:,} of {sum(copies):,} frames")
                seconds = float(sum(copies) / rate)
                return SaveResult(draft, draft.stat().st_size, size, len(plan), seconds, notes)

            yield Writer(add, finish)


def _ffmpeg_writer(draft: Path, options: dict[str, Any]) -> Any:
    import imageio.v2 as imageio

    try:
        # Otherwise it starts ffmpeg by a fork, which can deadlock beside JAX's threads.
        os.environ.setdefault("IMAGEIO_FFMPEG_NO_PREVENT_SIGINT", "1")
        return imageio.get_writer(draft, "FFMPEG", "I", ffmpeg_log_level="quiet", **options)
    except RuntimeError as error:
        raise EncoderError(f"ffmpeg did not start ({error})") from None


def _append(writer: Any, frame: Array, draft: Path) -> None:
    try:
        writer.append_data(frame)
    except (FileNotFoundError, PermissionError, RuntimeError) as error:
        raise EncoderError(f"ffmpeg did not start ({error})") from None
    except OSError:
        raise _stopped(draft, "ffmpeg stopped early") from None


def _metadata(film: Film, timeline: Timeline) -> str:
    """The title and the chapters, in ffmpeg's own text format."""

    def title(text: str) -> str:
        line = re.sub(r"[=;#\\]", r"\\\g<0>", " ".join(text.replace("\0", " ").split()))
        # Its reader joins the next line to one that ends in a backslash, escaped or not.
        return f"title={line} " if line.endswith("\\") else f"title={line}"

    lines = [";FFMETADATA1", title(film.title)]
    for chapter in film.chapters:
        start, end = timeline.milliseconds(chapter.frames)
        lines += ["[CHAPTER]", "TIMEBASE=1/1000", f"START={start}", f"END={end}"]
        lines.append(title(chapter.title))
    return "\n".join([*lines, ""])


def _add_chapters(video: Path, metadata: str) -> None:
    """Imageio gives ffmpeg one input, so the finished frames are copied into a new file."""
    from imageio_ffmpeg import get_ffmpeg_exe

    marked = new_draft(video)
    try:
        inputs = ["-nostdin", "-y", "-i", f"file:{video}", "-f", "ffmetadata", "-i", "pipe:0"]
        options = "-map_metadata 1 -map_chapters 1 -c copy -fflags +bitexact -movflags +faststart"
        command = [get_ffmpeg_exe(), *inputs, *options.split(), f"file:{marked}"]
        given = metadata.encode(errors="replace")
        if subprocess.run(command, input=given, capture_output=True, check=False).returncode:
            raise _stopped(marked, "ffmpeg could not add the chapters")
        move_into_place(marked, video)
    finally:
        marked.unlink(missing_ok=True)


def _count_frames(video: Path) -> int:
    """Imageio ignores the encoder's exit status, so the file is read through, without decoding."""
    from imageio_ffmpeg import get_ffmpeg_exe

    source = ["-nostdin", "-xerror", "-nofind_stream_info", "-i", f"file:{video}"]
    command = [get_ffmpeg_exe(), *source, "-c", "copy", "-f", "framecrc", "-"]
    done = subprocess.run(command, capture_output=True, check=False)
    lines = [] if done.returncode else done.stdout.splitlines()
    return sum(not line.startswith(b"#") for line in lines)


def _stopped(draft: Path, symptom: str) -> Exception:
    """If the disk is the cause, one more write gets the system's own words for it."""
    try:
        with draft.open("ab") as file:
            file.write(bytes(4096))
    except OSError as error:
        return error
    return EncoderError(symptom)


H264 = Codec(
    "libx264",
    "-movflags +faststart",
    (
        # Figures hardly move, so a search for motion gains little. The three tools that are
        # turned back on are cheap, and keep text clean and the file small. Two threads keep
        # up with the quickest drawing. A fixed number gives the same file on every machine.
        "-preset ultrafast -threads 2 -qp 22 -x264-params cabac=1:8x8dct=1:deblock=0,0",
        # When bytes are short, spend time before giving up quality.
        "-preset veryfast -crf 20",
        "-preset veryfast -crf 24",
        "-preset veryfast -crf 28",
    ),
    even_sides=True,
    fastest_rate=fastest_h264_rate,
)
# For the player: small, and with a whole frame often enough for a quick step back. Its script
# finds a snapshot by the number of its frame. The searches that gain little on a figure are off.
PLAYER_H264 = Codec(
    "libx264",
    "-movflags +faststart -preset veryfast -threads 1 -g 40 "
    "-x264-params subme=2:me=dia:weightp=0:b-adapt=0:scenecut=0:psy=0",
    ("-crf 23", "-crf 27", "-crf 30"),
    even_sides=True,
    repeats_snapshots=False,
)
VP9 = Codec(
    "libvpx-vp9",
    "-b:v 0 -deadline realtime -cpu-used 7 -row-mt 1",
    ("-crf 28", "-crf 35", "-crf 42", "-crf 49"),
)
