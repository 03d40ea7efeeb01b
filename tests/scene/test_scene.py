import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor

import imageio.v3 as imageio
import matplotlib
import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import assert_same_picture, awkward, blobs, pixels_of, words_of

SMALL = (400, 400)


@pytest.fixture(scope="module")
def scene():
    return mv.Scene(awkward("deep relu"), size=SMALL)


@pytest.mark.parametrize("engine", ["imageio", "celluloid"])
@pytest.mark.parametrize("suffix", ["mp4", "gif"])
def test_each_decoded_frame_shows_its_own_snapshot(scene, tmp_path, engine, suffix):
    path = scene.save(tmp_path / f"film.{suffix}", fps=5, engine=engine).path
    decoded = [frame[..., :3].astype(int) for frame in imageio.imiter(path)]
    redrawn = [pixels_of(scene.figure(epoch)) for epoch in scene.epochs]
    errors = np.array([[np.abs(frame - full).mean() for full in redrawn] for frame in decoded])
    repeats = 5 if suffix == "mp4" else 1  # This video has 25 frames a second.
    assert errors.argmin(axis=1).tolist() == np.repeat(range(5), repeats).tolist()
    assert errors.min(axis=1).max() < 4


def test_a_gif_of_seven_classes_keeps_its_colours(tmp_path):
    scene = mv.Scene(mv.train(mv.Dataset(*blobs(7, 210)), frames=12), size=(500, 500))
    scene.save(tmp_path / "film.gif")
    for decoded, drawn in zip(imageio.imiter(tmp_path / "film.gif"), scene.frames(), strict=True):
        errors = np.abs(decoded[..., :3].astype(int) - drawn).max(axis=2)
        assert np.quantile(errors, 0.9) <= 10


def test_the_matplotlib_animation_has_the_same_frames(scene, tmp_path):
    scene.animation().save(tmp_path / "film.webp", writer="pillow")
    decoded = list(imageio.imiter(tmp_path / "film.webp"))
    errors = [[np.abs(a[..., :3].astype(int) - b).mean() for b in scene.frames()] for a in decoded]
    assert np.argmin(errors, axis=1).tolist() == [0, 1, 2, 3, 4]


def test_a_still_is_the_nearest_snapshot_under_its_true_epoch(tmp_path):
    scene = mv.Scene(awkward("dead neuron"), size=SMALL)
    assert "epoch 4 " in words_of(scene.figure(at_epoch=3.4))
    scene.save(tmp_path / "still.png", at_epoch=3.4)
    assert_same_picture(list(scene.frames())[2], imageio.imread(tmp_path / "still.png"))


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_stills_have_the_same_bytes_in_another_process_and_no_path(scene, tmp_path, suffix):
    awkward("deep relu").save(tmp_path / "run.npz")
    code = f"import mlpviz as mv; mv.Scene(mv.load('run.npz'), size={SMALL}).save('b.{suffix}')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    content = scene.save(tmp_path / f"a.{suffix}").path.read_bytes()
    assert content == (tmp_path / f"b.{suffix}").read_bytes()
    assert str(tmp_path).encode() not in content


def test_users_text_stays_text_in_a_vector_still(tmp_path):
    X, y = blobs(2)
    data = mv.Dataset(X, np.array(["_other", "$$"])[y], feature_names=["cost $5-$10", "<b>&"])
    scene = mv.Scene(mv.train(data, epochs=1, frames=1), title=r"$\frac$ 100%", shading="hard")
    root = ET.parse(scene.save(tmp_path / "still.svg").path).getroot()
    texts = {element.text for element in root.iterfind(".//{*}text")}
    assert {"_other", "$$", "cost $5-$10", "<b>&", r"$\frac$ 100%"} <= texts
    assert not root.findall(".//{*}image")
    assert_same_picture(next(scene.frames()), pixels_of(scene.figure()))


def test_several_epochs_make_a_filmstrip_or_pages(tmp_path):
    scene = mv.Scene(awkward("dead neuron"))
    strip = scene.figure([0, 2.2, 6])
    assert re.findall(r"Epoch (\d+)", words_of(strip)) == ["0", "2", "6"]
    assert len({ax.bbox.y0 for ax in strip.axes if ax.get_label() == "decision"}) == 1
    pdf = scene.save(tmp_path / "pages.pdf", at_epoch="0,2,6").path.read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 3


@pytest.mark.parametrize("transparent", [False, True])
@pytest.mark.parametrize("ratio", [1.1, 1.5, 2])
def test_a_still_has_the_size_that_it_reports(scene, tmp_path, ratio, transparent):
    dense = scene.restyled(size=(330, 250), pixel_ratio=ratio)
    result = dense.save(tmp_path / "a.png", transparent=transparent)
    assert imageio.imread(result.path).shape[1::-1] == result.size == dense.film.size


def test_a_transparent_still_has_a_clear_margin_and_an_opaque_region(scene, tmp_path):
    alpha = imageio.imread(scene.save(tmp_path / "a.png", transparent=True).path)[..., 3]
    box = scene.figure().axes[0].bbox.padded(-2)
    region = alpha[::-1][int(box.y0) : int(box.y1), int(box.x0) : int(box.x1)]
    assert (alpha[0, 0], region.min()) == (0, 255)


def test_users_rcparams_neither_reach_the_figure_nor_change(scene):
    usual = next(scene.frames())
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40, "savefig.dpi": 300}):
        before = dict(matplotlib.rcParams.copy())
        again = scene.restyled()
        frames = again.frames()
        assert (next(frames) == usual).all()
        assert_same_picture(usual, pixels_of(again.figure(0)))
        assert dict(matplotlib.rcParams.copy()) == before


def test_own_colours_and_class_names():
    scene = mv.Scene(awkward("dead neuron"), colors="teal,#ff0000", class_names={1: "yes"})
    assert scene.figure().axes[0].lines[1].get_markerfacecolor() == (1, 0, 0)
    assert "yes" in words_of(scene.figure()).split()


def test_alt_text_states_the_facts(scene):
    assert "120 points in 3 classes" in scene.alt
    assert awkward("deep relu").score_text() in scene.alt


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"panels": "desicion"}, "Did you mean 'decision'"),
        ({"panels": [object()]}, "not a panel"),
        ({"theme": "blue"}, "light, dark, print"),
        ({"tittle": "x"}, "Did you mean 'title'"),
        ({"size": (9000, 9000)}, "limit of 16,777,216"),
        ({"colors": "red"}, "1 colours for 3 classes"),
        ({"colors": "red,blue,bluish"}, "not a colour"),
        ({"class_names": "a,b"}, "2 names for 3 classes"),
        ({"font": "No Such Font"}, "Unknown font"),
        ({"plane": "x1,x9"}, "Unknown feature 'x9'"),
        ({"neuron_names": ["a"] * 14}, "14 names for 13 neurons"),
        ({"without": "9.1"}, "no neuron 9.1"),
    ],
)
def test_bad_settings_are_refused_before_drawing(settings, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.Scene(awkward("deep relu"), **settings)


def test_a_failed_still_leaves_the_earlier_file_whole(scene, tmp_path):
    (tmp_path / "a.png").write_bytes(b"earlier")
    with pytest.raises(mv.MlpvizError, match="shrinks only films"):
        scene.save(tmp_path / "a.png", max_bytes="1kB")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_a_run_or_its_weights_cannot_be_saved_under_a_pictures_name(tmp_path):
    run = awkward("one frame")
    for saver in (run, run.networks[0]):
        with pytest.raises(mv.MlpvizError, match="use Scene"):
            saver.save(tmp_path / "film.gif")
    assert not list(tmp_path.iterdir())


def test_a_diverged_run_is_captioned_with_the_epoch_of_the_error():
    with pytest.raises(mv.Diverged, match="at epoch") as failure:
        mv.train(mv.datasets.load("moons"), activation="relu", lr=1e4, frames=3)
    said = re.search(r"diverged at epoch \d+", str(failure.value))[0]
    assert failure.value.run.epochs[-1] == 100 != int(said.split()[-1])
    assert f"{said}." in words_of(mv.Scene(failure.value.run).figure())


def test_saves_on_several_threads_give_the_bytes_of_serial_ones(tmp_path):
    run, usual = mv.train(mv.datasets.load("moons"), frames=12), dict(matplotlib.rcParams)
    scenes = [mv.Scene(run, size="300x300", theme=theme) for theme in ("light", "dark")]
    jobs = [(scene, suffix) for suffix in ("gif", "mp4", "svg", "png") for scene in scenes * 2]

    def saved(number):
        scene, suffix = jobs[number]
        return scene.save(tmp_path / f"{number}.{suffix}").path.read_bytes()

    with ThreadPoolExecutor(4) as pool:
        combined = list(pool.map(saved, range(len(jobs))))
    assert combined == list(map(saved, range(len(jobs))))
    assert dict(matplotlib.rcParams) == usual
