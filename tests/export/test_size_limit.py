from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import OutputSettings
from mlpviz.export.film import EncodePlan, SaveResult, Timing
from mlpviz.export.size_limit import SizeSearch
from tests.export.films import (
    FILES,
    busy_picture,
    film_of,
    number_on,
    player_data,
    player_of,
    read,
    read_player,
    seconds_of,
    snapshots_in,
    write,
)

FILM = film_of(16, (480, 480), busy_picture)


@pytest.mark.parametrize("share", [0.6, 0.12])
@pytest.mark.parametrize("name", FILES[:-1])
def test_a_film_is_fitted_and_says_what_it_lost(tmp_path, caplog, name, share):
    path = tmp_path / name
    limit = int(share * write(FILM, path).byte_count)
    result = write(FILM, path, max_bytes=limit)
    assert limit / 3 < path.stat().st_size == result.byte_count <= limit
    assert list(tmp_path.iterdir()) == [path]
    assert seconds_of(path) == pytest.approx(6, abs=0.02)
    frames = read(path)
    assert (len(snapshots_in(path)), frames[0].shape[1::-1]) == (result.frames, result.size)
    assert (number_on(frames[0]), number_on(frames[-1])) == (0, 15)
    [note] = result.notes
    assert caplog.messages == [f"{name}: {note}"]
    assert "quality was lowered" in note
    assert ("480x480 became {}x{}".format(*result.size) in note) == (result.size != FILM.size)
    assert (f"{result.frames} of 16 snapshots" in note) == (result.frames < 16)


@pytest.mark.parametrize("name", FILES[:-1])
def test_a_film_that_fits_is_left_alone(tmp_path, name):
    free = write(film_of(60), tmp_path / name)
    assert write(film_of(60), tmp_path / name, max_bytes=free.byte_count) == free


@pytest.mark.parametrize("name", FILES[:-1])
def test_an_impossible_limit_leaves_the_earlier_file(tmp_path, name):
    path = tmp_path / name
    path.write_text("earlier")
    with pytest.raises(MlpvizError, match=r"cannot fit in 1,000 bytes: even 2 frames at 160x160"):
        write(FILM, path, max_bytes="1kB")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@given(st.integers(2, 5_000), st.floats(0.005, 2), st.floats(0.8, 2), st.floats(0.4, 1))
def test_few_passes_whatever_the_real_costs(count, share, by_side, by_frames):
    best = EncodePlan(
        film_of(count), Timing.of(count, OutputSettings()), range(count), (1080, 1080)
    )
    passes = []

    def byte_count(plan):
        scale = (plan.size[0] / 1080) ** by_side * (len(plan) / count) ** by_frames
        return round(1e7 * 0.8**plan.level * scale)

    smallest = byte_count(replace(best.thinned(2), size=(160, 160), level=2))
    limit = max(round(share * 1e7), smallest)
    search = SizeSearch(best, (1, 0.74, 0.65), limit)
    search.probe(byte_count)
    while plan := search.plan:
        passes.append(plan)
        search.fits(SaveResult(Path(), byte_count(plan), plan.size, len(plan), 6))
    _, result = search.outcome()
    assert result.byte_count <= limit
    assert len(passes) <= 6
    assert result.frames == count or max(result.size) <= 400


def test_the_player_keeps_its_size_and_gives_up_snapshots_down_to_seven_a_second():
    film = film_of(120, (480, 480), busy_picture)
    limit = len(player_of(film)) * 2 // 5
    html = player_of(film, limit)
    (layout,) = player_data(html)["layouts"]
    assert len(html) <= limit and layout["width"] == 480
    assert 42 <= len(layout["positions"]) < 120
    assert list(map(number_on, read_player(html))) == layout["positions"]


def test_a_player_that_cannot_fit_says_why(tmp_path):
    with pytest.raises(MlpvizError, match="its script and still pictures take"):
        write(FILM, tmp_path / "a.html", max_bytes="20kB")
