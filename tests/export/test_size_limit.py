from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import OutputSettings
from mlpviz.export.film import SaveResult
from mlpviz.export.save import first_plan, player_html
from mlpviz.export.size_limit import fit
from tests.export.films import (
    FILES,
    busy_picture,
    film_of,
    number_on,
    read,
    read_player,
    seconds_of,
    write,
)

FILM = film_of(16, (480, 240), busy_picture)


@pytest.mark.parametrize("share", [0.6, 0.12])
@pytest.mark.parametrize("name", FILES)
def test_a_film_is_fitted_and_says_what_it_lost(tmp_path, caplog, name, share):
    path = tmp_path / name
    limit = int(share * write(FILM, path).byte_count)
    result = write(FILM, path, max_bytes=limit)
    assert limit / 3 < path.stat().st_size == result.byte_count <= limit
    assert list(tmp_path.iterdir()) == [path]
    assert seconds_of(path) == pytest.approx(6, abs=0.02)
    frames = read(path)
    assert (len(frames), frames[0].shape[1::-1]) == (result.frames, result.size)
    assert (number_on(frames[0]), number_on(frames[-1])) == (0, 15)
    [note] = result.notes
    assert caplog.messages == [f"{name}: {note}"]
    assert "quality was lowered" in note
    assert ("480x240 became {}x{}".format(*result.size) in note) == (result.size != FILM.size)
    assert (f"{result.frames} of 16 snapshots" in note) == (result.frames < 16)


@pytest.mark.parametrize("name", FILES)
def test_a_film_that_fits_is_left_alone(tmp_path, name):
    free = write(film_of(60), tmp_path / name)
    assert write(film_of(60), tmp_path / name, max_bytes=free.byte_count) == free


@pytest.mark.parametrize("name", FILES)
def test_an_impossible_limit_leaves_the_earlier_file(tmp_path, name):
    path = tmp_path / name
    path.write_text("earlier")
    with pytest.raises(MlpvizError, match=r"cannot fit in 1,000 bytes: even 2 frames at 160x80"):
        write(FILM, path, max_bytes="1kB")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@given(st.integers(2, 5_000), st.floats(0.005, 2), st.floats(0.8, 2), st.floats(0.4, 1))
def test_few_passes_whatever_the_real_costs(count, share, by_side, by_frames):
    best = first_plan(film_of(count, (1080, 1080)), OutputSettings())
    passes = []

    def byte_count(plan):
        scale = (plan.size[0] / 1080) ** by_side * (len(plan) / count) ** by_frames
        return round(1e7 * 0.8**plan.level * scale)

    def attempt(plan, limit):
        passes.extend([plan] if limit else [])
        return SaveResult(Path(), byte_count(plan), plan.size, len(plan), 6)

    smallest = byte_count(replace(best.thinned(2), size=(160, 160), level=2))
    limit = max(round(share * 1e7), smallest)
    result = fit(best, (1, 0.74, 0.65), limit, attempt)
    assert result.byte_count <= limit
    assert len(passes) <= 6
    assert result.frames == count or max(result.size) <= 400


def test_the_player_gives_up_resolution_before_snapshots_and_owns_up():
    film, settings = film_of(16, (800, 400), busy_picture), OutputSettings()
    free = len(player_html(film, settings))
    smaller = player_html(film, settings, free * 2 // 3)
    assert len(smaller.encode()) <= free * 2 // 3
    assert len(read_player(smaller)) == 16
    assert "of 16 snapshots" not in smaller
    tiny = player_html(film, settings, free // 6)
    assert len(tiny.encode()) <= free // 6
    assert f"{len(read_player(tiny))} of 16 snapshots" in tiny
