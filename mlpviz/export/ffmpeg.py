"""Run the ffmpeg that comes with imageio-ffmpeg, whose own writer ignores the exit status."""

import io
import re
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from mlpviz.base.arrays import Array
from mlpviz.base.machine import run_as_batch
from mlpviz.export.faults import EncoderError
from mlpviz.export.overlap import feed

# Linux's largest pipe without privileges; the usual 64 kB takes 70 hand-overs for each frame.
_PIPE_BYTES = 1 << 20


def run(arguments: Sequence[str], frames: Iterable[Array] = ()) -> bytes:
    """Send the frames to ffmpeg's standard input, and return its standard output."""
    from imageio_ffmpeg import get_ffmpeg_exe

    try:
        process = subprocess.Popen(
            [get_ffmpeg_exe(), "-nostdin", "-xerror", "-v", "error", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pipesize=_PIPE_BYTES,
            start_new_session=True,  # Ctrl-C then reaches only Python, which tidies up.
            restore_signals=False,  # A file size limit is then a message, not a core dump.
        )
    except (OSError, RuntimeError) as error:
        raise EncoderError(f"ffmpeg did not start ({error})") from None
    pipe = cast(io.BufferedWriter, process.stdin)
    try:
        run_as_batch(process.pid)
        # A broken pipe means that ffmpeg has gone, and its exit status says why.
        with suppress(BrokenPipeError):
            feed(lambda frame: pipe.write(frame.data), frames, unblock=process.kill)
        output, complaints = process.communicate()
    except BaseException:
        process.kill()
        process.communicate()
        raise
    if process.returncode:
        raise EncoderError(_reason(process.returncode, complaints.decode(errors="replace")))
    return output


def count_frames(video: Path) -> int:
    """Read the file through without decoding it."""
    source = ["-nofind_stream_info", "-i", f"file:{video}"]
    listing = run([*source, "-c", "copy", "-f", "framecrc", "-"])
    return sum(not line.startswith(b"#") for line in listing.splitlines())


def _reason(status: int, complaints: str) -> str:
    if complaints.strip():
        first = re.sub(r"^(\[.*?\] )+", "", complaints.strip().splitlines()[0])
        return f"ffmpeg stopped ({first.rstrip('.')})"
    return f"ffmpeg was killed (signal {-status})" if status < 0 else f"ffmpeg failed ({status})"
