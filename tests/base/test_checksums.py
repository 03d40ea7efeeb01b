"""A checksum changes nothing that a reader of the file sees."""

import subprocess

import imageio.v3 as imageio
import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe

import mlpviz as mv
from mlpviz.base import checksums


def frames(path):
    if path.suffix not in (".mp4", ".webm"):
        return imageio.imread(path, plugin="pillow", index=..., mode="RGB")
    command = [get_ffmpeg_exe(), "-v", "warning", "-i", path, "-f", "rawvideo", "-"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert done.stderr == b""
    return np.frombuffer(done.stdout, np.uint8)


@pytest.mark.parametrize("suffix", [".png", ".gif", ".webp", ".mp4", ".webm"])
def test_decoders_give_the_same_frames(suffix, tmp_path, monkeypatch):
    run = mv.train(mv.datasets.load("xor"), epochs=3, frames=3)
    scene, marked, plain = (
        mv.Scene(run, size=(240, 240)),
        *(tmp_path / f"{n}{suffix}" for n in "ab"),
    )
    assert scene.save(marked).byte_count == marked.stat().st_size
    assert checksums.has_checksum(marked, suffix)
    monkeypatch.setitem(checksums._COMMENTS, suffix, checksums._Comment(lambda note: b""))
    scene.save(plain)
    assert b"mlpviz checksum" not in plain.read_bytes()
    assert frames(plain).size and np.array_equal(frames(marked), frames(plain))
