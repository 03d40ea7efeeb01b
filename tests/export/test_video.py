import re
import subprocess
from base64 import b64decode
from itertools import product

import imageio.v2 as imageio
import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe

from mlpviz.export.video import H264
from mlpviz.export.yuv import yuv420
from tests.export.films import (
    BLUE,
    ORANGE,
    difference,
    film_of,
    number_on,
    picture,
    player_data,
    read,
    read_player,
    seconds_of,
    video_facts,
    write,
)

TO_BT709 = "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp"


def test_mp4_is_what_browsers_and_sites_expect(tmp_path):
    path = write(film_of(5), tmp_path / "film.mp4").path
    assert "h264 (High)" in video_facts(path)
    assert "yuv420p(tv, bt709/bt709/iec61966-2-1, progressive)" in video_facts(path)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.parametrize("name", ["film.mp4", "film.webm"])
def test_colours_are_converted_as_they_are_tagged(tmp_path, name):
    path = write(film_of(1), tmp_path / name).path
    assert "bt709" in video_facts(path)
    frame = read(path)[0]
    found = np.array([frame[-10, 10], frame[-10, -10], frame[5, 80]])
    assert difference(found, np.array([ORANGE, BLUE, (255, 255, 255)])).max() <= 3


def test_an_odd_mp4_is_padded_and_says_so(tmp_path, caplog):
    result = write(film_of(2, (853, 481)), tmp_path / "film.mp4", fps=30)
    assert result.size == (854, 482)
    assert "853x481 was padded to 854x482" in result.notes[0]
    assert caplog.messages == [f"film.mp4: {result.notes[0]}"]
    last = read(result.path)[-1]
    assert last.shape == (482, 854, 3)
    assert difference(last[:481, :853], picture(1, (853, 481))).mean() < 2


def level_of(video):
    """The H.264 level, as the file's header states it."""
    return video[video.index(b"avcC") + 7] / 10


@pytest.mark.parametrize(
    ("size", "fps", "is_kept"),
    [((3840, 2160), 60, True), ((4096, 4096), 20, False), ((9000, 200), 60, False)],
)
def test_a_large_mp4_stays_within_the_level_that_windows_plays(tmp_path, size, fps, is_kept):
    result = write(film_of(4, size), tmp_path / "film.mp4", fps=fps)
    assert level_of(result.path.read_bytes()) in (5, 5.1)
    assert (result.size == size) == is_kept
    assert any("became {}x{}".format(*result.size) in note for note in result.notes) != is_kept
    assert result.size[0] / result.size[1] == pytest.approx(size[0] / size[1], rel=0.01)
    assert seconds_of(result.path) == pytest.approx(4 / fps, abs=1 / 48)
    last = read(result.path)[-1]
    assert (number_on(last), last.shape[1::-1]) == (3, result.size)


def test_the_players_video_stays_within_that_level_and_has_one_frame_a_snapshot(tmp_path):
    html = write(film_of(3, (9000, 200)), tmp_path / "film.html", fps=200).path.read_text()
    assert level_of(b64decode(player_data(html)["layouts"][0]["video"])) <= 5.1
    assert list(map(number_on, read_player(html))) == [0, 1, 2]


def test_imageio_can_be_given_the_same_settings(tmp_path):
    ours = write(film_of(6), tmp_path / "ours.mp4", fps=30).path
    with imageio.get_writer(tmp_path / "theirs.mp4", fps=30, **H264.imageio_options()) as writer:
        for number in range(6):
            writer.append_data(picture(number)[..., :3])
    theirs = tmp_path / "theirs.mp4"
    # x264 writes its settings into the stream.
    settings = [re.search(rb"options: [ -~]+", path.read_bytes())[0] for path in (ours, theirs)]
    assert settings[0] == settings[1]
    assert difference(np.array(read(ours)), np.array(read(theirs))).mean() < 0.5


@pytest.mark.parametrize(("width", "height"), [(64, 48), (67, 45), (1, 1)])
def test_planes_are_the_ones_that_ffmpeg_would_make(width, height):
    """Each square of four pixels is one colour, so the place of a chroma sample cannot matter."""
    colors = np.random.default_rng(0).integers(0, 256, (24, 34, 4), np.uint8)
    colors[0, :8, :3] = list(product((0, 255), repeat=3))
    frame = colors.repeat(2, 0).repeat(2, 1)
    full = f"-f rawvideo -s 68x48 -pix_fmt rgb0 -i - -f rawvideo -pix_fmt yuv444p -vf {TO_BT709} -"
    done = subprocess.run(
        [get_ffmpeg_exe(), *full.split()], input=frame.tobytes(), capture_output=True
    )
    planes = np.frombuffer(done.stdout, np.uint8).reshape(3, 48, 68)[:, :height, :width]
    wanted = np.concatenate([planes[0], planes[1:, ::2, ::2]], axis=None)
    assert difference(yuv420(frame[:height, :width].copy(), (width, height)), wanted).max() <= 1


def test_a_chroma_sample_is_the_mean_of_its_four_pixels():
    frame = np.random.default_rng(0).integers(0, 64, (8, 8, 4), np.uint8) * 4
    means = frame.reshape(4, 2, 4, 2, 4).mean(axis=(1, 3)).astype(np.uint8)
    flat = means.repeat(2, 0).repeat(2, 1)
    assert np.array_equal(yuv420(frame, (8, 8))[64:], yuv420(flat, (8, 8))[64:])


@pytest.mark.parametrize("name", ["film.mp4", "film.webm"])
def test_video_goes_through_imageios_writer(tmp_path, monkeypatch, name):
    opened, get_writer = [], imageio.get_writer
    monkeypatch.setattr(
        imageio, "get_writer", lambda *a, **k: opened.append(a) or get_writer(*a, **k)
    )
    assert len(read(write(film_of(3), tmp_path / name, fps=30).path)) == 3
    assert len(opened) == 1
