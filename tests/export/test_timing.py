import pytest
from PIL import Image

from tests.export.films import FILES, delays_in, film_of, numbers_in, seconds_of, video_facts, write


@pytest.mark.parametrize(
    ("count", "settings", "seconds"),
    [
        (41, {}, 6),
        (3, {}, 3),
        (1, {}, 1),
        (20, {"duration": 2.5}, 2.5),
        (20, {"fps": 10, "hold": 1.5}, 3.5),
        (3, {"duration": 9, "hold": 0.5}, 9.5),
        (1, {"duration": 3600}, 3600),
    ],
)
@pytest.mark.parametrize("name", FILES)
def test_length(tmp_path, name, count, settings, seconds):
    result = write(film_of(count), tmp_path / name, **settings)
    assert seconds_of(tmp_path / name) == pytest.approx(seconds, abs=0.011)
    assert (result.seconds, result.frames) == (pytest.approx(seconds), count)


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
    assert numbers_in(video.path) == [0, 1, 2, 2, 2]


@pytest.mark.parametrize("fps", [0.5, 29.97, 60, 240])
def test_a_given_rate_is_exact(tmp_path, fps):
    path = write(film_of(12), tmp_path / "film.mp4", fps=fps).path
    assert f" {fps:.{2 if fps % 1 else 0}f} fps" in video_facts(path)
    assert numbers_in(path) == list(range(12))


def test_a_hold_that_a_given_rate_cannot_make_is_stated(tmp_path):
    result = write(film_of(3), tmp_path / "film.mp4", fps=1, hold=0.7)
    assert result.seconds == 4
    assert "the hold is 1 s" in result.notes[0]
