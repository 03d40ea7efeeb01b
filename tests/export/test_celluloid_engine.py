import subprocess
import sys

import celluloid
import matplotlib
import numpy as np
import pytest

from mlpviz.export.celluloid_engine import through_camera
from tests.export.films import busy_picture, film_of, write

UNUSUAL = {
    "image.origin": "lower",
    "image.interpolation": "bicubic",
    "figure.autolayout": True,
    "savefig.bbox": "tight",
    "savefig.dpi": 300,
}


@pytest.mark.parametrize("size", [(176, 160), (853, 481), (161, 1003)])
def test_frames_come_out_pixel_for_pixel_under_any_style(size):
    positions = [8, 0, 1, 2, 3, 3]
    with matplotlib.rc_context(UNUSUAL):
        before = matplotlib.rcParams.copy()
        frames = list(through_camera(film_of(9, size, busy_picture)).draw(positions))
        assert dict.__eq__(matplotlib.rcParams, before)
    assert np.array_equal(frames, [busy_picture(number, size) for number in positions])


def test_the_camera_snaps_one_new_picture_for_each_frame(tmp_path, monkeypatch):
    photos, snap = [], celluloid.Camera.snap
    monkeypatch.setattr(celluloid.Camera, "snap", lambda camera: photos.append(snap(camera)))
    write(film_of(9), tmp_path / "film.mp4", engine="celluloid")
    assert [len(photo) for photo in photos] == [1] * 9


def test_matplotlib_is_loaded_only_for_celluloid_and_pyplot_never(tmp_path, pytestconfig):
    code = f"""
import sys
from tests.export.films import film_of, write
write(film_of(2), {str(tmp_path / "a.gif")!r})
assert "matplotlib" not in sys.modules
write(film_of(2), {str(tmp_path / "a.gif")!r}, engine="celluloid")
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath, check=True)
