import numpy as np
import pytest
from PIL import Image

from tests.export.films import (
    FILES,
    delays_in,
    film_of,
    frame_times,
    numbers_in,
    seconds_of,
    video_facts,
    write,
)


@pytest.mark.parametrize(
    ("count", "settings", "seconds"),
    [
        (41, {}, 6),
        (3, {}, 3),
        (1, {}, 1),
        (20, {"duration": 2.5}, 2.5),
        (20, {"fps": 10, "hold": 1.5}, 3.5),
        (3, {"duration": 9, "hold": 0.5}, 9.5),
        (1, {"duration": 20}, 20),
    ],
)
@pytest.mark.parametrize("name", FILES)
def test_length(tmp_path, name, count, settings, seconds):
    result = write(film_of(count), tmp_path / name, **settings)
    assert seconds_of(tmp_path / name) == pytest.approx(seconds, abs=0.011)
    assert (result.seconds, result.frames) == (pytest.approx(seconds), count)


@pytest.mark.parametrize("name", ["film.gif", "film.webp", "film.html"])
def test_one_frame_may_last_an_hour(tmp_path, name):
    """A video is left out, since it would have to encode 86,400 frames."""
    result = write(film_of(1), tmp_path / name, duration=3600)
    assert seconds_of(result.path) == pytest.approx(3600, abs=0.011)
    assert (result.seconds, result.frames) == (3600, 1)


def test_a_long_film_takes_longer_and_keeps_every_snapshot(tmp_path):
    result = write(film_of(400), tmp_path / "film.gif")
    assert (result.seconds, result.notes) == (8, [])
    assert delays_in(result.path) == [20] * 400


@pytest.mark.parametrize("fps", [5, 30, 60, 240])
@pytest.mark.parametrize("name", ["film.gif", "film.webp"])
def test_pictures_keep_time_without_delays_that_browsers_stretch(tmp_path, caplog, name, fps):
    path = tmp_path / name
    result = write(film_of(20), path, fps=fps)
    assert sum(delays_in(path)) == pytest.approx(20_000 / fps, abs=5)
    assert min(delays_in(path)) >= 20
    with Image.open(path) as image:
        assert image.info["loop"] == 0
    numbers = numbers_in(path)
    assert numbers == sorted(set(numbers))
    assert (numbers[0], numbers[-1], len(numbers)) == (0, 19, min(20, 1000 // fps))
    assert result.frames == len(numbers)
    assert (f"{len(numbers)} of 20 snapshots" in caplog.text) == (fps > 50) == bool(result.notes)


def test_the_briefest_gif_is_its_last_snapshot(tmp_path):
    path = write(film_of(20), tmp_path / "film.gif", duration=1e-9).path
    assert (numbers_in(path), delays_in(path)) == ([19], [20])


def test_a_hold_goes_to_the_last_frame(tmp_path):
    assert delays_in(write(film_of(3), tmp_path / "a.gif", fps=5, hold=1).path) == [200, 200, 1200]
    video = write(film_of(3), tmp_path / "a.mp4", fps=5, hold=0.4)
    assert numbers_in(video.path) == [0] * 5 + [1] * 5 + [2] * 15


@pytest.mark.parametrize("fps", [24, 29.97, 60])
def test_a_usual_rate_is_the_videos_own(tmp_path, fps):
    path = write(film_of(12), tmp_path / "film.mp4", fps=fps).path
    assert f" {fps:.{2 if fps % 1 else 0}f} fps" in video_facts(path)
    assert numbers_in(path) == list(range(12))


@pytest.mark.parametrize(
    ("count", "settings", "pace", "error"),
    [
        (41, {}, 41 / 6, 0),
        (120, {}, 20, 1 / 48),
        (4, {"fps": 0.5}, 0.5, 0),
        (12, {"fps": 15, "hold": 1}, 15, 0),
        (3, {"fps": 1, "hold": 0.7}, 1, 0),
        (40, {"fps": 7.9}, 7.9, 1 / 48),
        (40, {"fps": 23.976}, 23.976, 1 / 48),
    ],
)
@pytest.mark.parametrize("name", ["film.mp4", "film.webm"])
def test_a_slow_video_has_a_rate_that_sites_take_and_shows_each_snapshot_on_time(
    tmp_path, name, count, settings, pace, error
):
    result = write(film_of(count), tmp_path / name, **settings)
    numbers, times = numbers_in(result.path), frame_times(result.path)
    gaps = np.diff(times[:-1])
    assert 23.99 < 1 / gaps.mean() < 30.01 and np.ptp(gaps) < 0.0011  # WebM counts milliseconds.
    assert numbers == sorted(numbers) and result.notes == []
    starts = times[[numbers.index(number) for number in range(count)]]
    assert starts == pytest.approx(np.arange(count) / pace, abs=error + 0.001)
    assert times[-1] == pytest.approx(count / pace + settings.get("hold", 0), abs=1 / 48 + 0.005)
    assert result.seconds == pytest.approx(times[-1], abs=0.006)


@pytest.mark.parametrize("name", ["film.mp4", "film.webm"])
def test_a_fast_video_keeps_its_length_at_60_frames_a_second(tmp_path, name):
    result = write(film_of(120), tmp_path / name, fps=240)
    numbers = numbers_in(result.path)
    assert " 60 fps" in video_facts(result.path) and seconds_of(result.path) == 0.5
    assert (numbers[0], numbers[-1]) == (0, 119)
    assert numbers == pytest.approx(np.linspace(0, 119, 30), abs=0.5)
    assert "30 of 120 snapshots" in result.notes[0]
