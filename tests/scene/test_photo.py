"""A network that paints a photo: its training, its run file and its figure."""

import json
import re
import zipfile
from functools import cache

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image

import mlpviz as mv
from mlpviz.cli.main import main
from mlpviz.run import snapshot
from tests.drawing import assert_same_picture, axes_of, pixels_of

SMALL = {"hidden": [48, 32, 32], "epochs": 60, "batch_size": 256, "frames": 12}
FLAGS = ["--resolution", "32", "--hidden", "16,16", "--epochs", "5", "--frames", "4"]


@cache
def photo(holdout=None):
    return mv.datasets.load("photo", resolution=48, holdout=holdout)


@cache
def trained(holdout=None, activation="sine"):
    return mv.train(photo(holdout), activation=activation, **SMALL)


def psnr(outputs, y):
    return -10 * np.log10(np.mean((np.asarray(outputs) - y) ** 2))


def texts_of(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def shown_in(figure, label, X):
    """The colours of the finished picture, at these positions of one panel."""
    ax, pixels = next(ax for ax in figure.axes if ax.get_label() == label), pixels_of(figure)
    across, up = ax.transData.transform(X).T
    return pixels[(len(pixels) - up).astype(int), across.astype(int), :3] / 255


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_score_is_the_psnr_of_the_networks_own_predictions():
    run = trained(0.2)
    for key, part in (("psnr", run.data), ("test_psnr", run.data.test)):
        wanted = [psnr(network.predict(part.X), part.y) for network in run.networks]
        assert_allclose(run.metrics[key], wanted, atol=1e-3)
    assert run.metrics["psnr"][-1] > run.metrics["test_psnr"][-1] > 17
    assert {f"{wanted[-1]:.1f} dB", "PSNR on test pixels"} <= set(texts_of(mv.Scene(run).figure()))


def test_the_default_is_a_sine_network_that_beats_relus():
    assert mv.Trainer(photo()).plan.start.activations == ("sine",) * 4 + ("linear",)
    assert trained().metrics["psnr"][-1] > trained(None, "relu").metrics["psnr"][-1] + 4 > 20
    assert trained().verdict.kind == "learned"


def test_frames_crowd_at_the_start_and_keep_the_epochs_that_are_asked_for():
    gaps = np.diff(trained().epochs)
    assert len(gaps) == 11 and gaps[0] < 0.5 and gaps[-1] > 50 * gaps[0]
    assert 7 in mv.train(photo(), hidden=[4], epochs=9, frames=4, at_epoch=7).epochs
    assert mv.train(photo(), hidden=[4], epochs=9, frames=1).epochs == [9]


def test_the_figure_shows_the_predictions_the_photo_and_real_neurons():
    run, data = trained(), photo()
    figure, network = mv.Scene(run).figure(at_epoch=run.epochs[7]), run.networks[7]
    clear = data.X[:, 1] > -0.5  # The label covers a corner.
    painted = np.clip(network.predict(data.X[clear]), 0, 1)
    assert_allclose(shown_in(figure, "painting", data.X[clear]), painted, atol=1 / 255)
    assert_array_equal(shown_in(figure, "photo", data.X), data.y)
    labels = [ax.get_label() for ax in figure.axes if ax.get_label().startswith("neuron")]
    assert {f"{len(labels) // 3} of 48", "layer 3", f"{network.parameter_count:,}"} <= set(
        texts_of(figure)
    )
    for label in labels[::5]:
        layer, unit = (int(number) - 1 for number in label.split("-")[1:])
        values = network.forward(data.X).values[layer][:, unit]
        assert np.corrcoef(shown_in(figure, label, data.X)[:, 0], values)[0, 1] < -0.95


def test_each_snapshot_is_evaluated_once_for_its_score_its_painting_and_its_maps(monkeypatch):
    paint, painted = snapshot.paint, []
    monkeypatch.setattr(snapshot, "paint", lambda *given: painted.append(given) or paint(*given))
    run = mv.train(photo(), **SMALL | {"epochs": 5})
    assert len(list(mv.Scene(run, size=(500, 500)).frames())) == len(painted) == 12
    painted.clear()
    scene = mv.compare(photo(), vary={"activation": ["sine", "relu"]}, **SMALL | {"epochs": 5})
    assert len(list(scene.frames())) == 12
    assert len(painted) == 2 * (12 + 1)  # The settings are checked on each start, before training.


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"size": (400, 400), "theme": "dark", "pixel_ratio": 2},
        {"panels": "partition,neurons,loss", "size": "blog", "neurons": 4},
    ],
)
def test_fast_frames_match_a_full_redraw_in_any_order(settings):
    scene = mv.Scene(trained(None, "relu"), **settings)
    *_, frame = scene.film.draw([11, 0, 4])
    assert_same_picture(frame, pixels_of(scene.figure(at_epoch=scene.epochs[4])))


@pytest.mark.parametrize("shape", [(2, 2), (40, 3), (3, 40), (30, 30), (40, 30)])
@pytest.mark.parametrize("size", [(1080, 1080), (400, 400), "slide", "phone"])
def test_pictures_of_any_shape_keep_it_and_stay_apart(shape, size, tmp_path):
    Image.new("L", shape[::-1], 90).save(tmp_path / "a.png")
    run = mv.train(mv.read_image(tmp_path / "a.png"), hidden=[3] * 12, epochs=4, frames=5)
    figure = mv.Scene(run, size=size).figure()
    boxes = [ax.bbox.padded(-1) for ax in figure.axes if min(ax.bbox.size) > 2]
    assert all(box.count_overlaps(boxes) == 1 and figure.bbox.contains(*box.max) for box in boxes)
    assert boxes[0].width + 2 == pytest.approx((boxes[0].height + 2) * shape[1] / shape[0], abs=8)
    assert np.ptp(run.networks[-1].predict(run.data.X), axis=1).max() < 1e-6  # It stays grey.


def test_the_partition_counts_the_networks_pieces_on_the_photo():
    run = trained(None, "relu")
    count = len(run.networks[-1].regions(photo().photo.edges))
    texts = " ".join(texts_of(mv.Scene(run, panels="partition").figure()))
    assert re.search(rf"{count:,} linear pieces, [\d,]+ of them tiny", texts)


def test_a_hinge_shows_on_both_dark_and_light_paint():
    """The paint goes from black at the top to white at the bottom, along one upright hinge."""
    weights = [np.array([[1, 0], [0, -1]]), np.array([[1e-6] * 3, [1] * 3])]
    network = mv.Network(weights, [[0, 9], [-8.5] * 3], ["relu", "linear"], task=photo().task)
    run = mv.Run(photo(), [0], [network])
    figure = mv.Scene(run, panels="partition").figure()
    for up in np.linspace(-0.6, 0.6, 13):
        across = np.column_stack([np.linspace(-0.01, 0.01, 21), np.full(21, up)])
        assert np.ptp(shown_in(figure, "partition", across)[:, 0]) > 0.15


def tall_run(width, tmp_path):
    Image.new("L", (width, 60), 90).save(tmp_path / "a.png")
    return mv.train(mv.read_image(tmp_path / "a.png"), hidden=[24, 24], epochs=2, frames=2)


@pytest.mark.parametrize("settings", [{"size": "slide"}, {"panels": "painting"}])
def test_a_tall_photo_fills_its_figure(settings, tmp_path):
    figure = mv.Scene(tall_run(24, tmp_path), **settings).figure()
    pictures = [ax.bbox.size.prod() for ax in figure.axes if ax.images]
    assert sum(pictures) > 0.42 * figure.bbox.size.prod()


def test_the_photo_gets_the_height_that_the_maps_leave(tmp_path):
    axes = axes_of(mv.Scene(tall_run(50, tmp_path)).figure())
    lowest = min(ax.bbox.y0 for label, ax in axes.items() if label.startswith("neuron"))
    assert lowest == pytest.approx(axes["painting"].bbox.y0, abs=3)


def test_a_run_that_failed_claims_no_shapes():
    texts = " ".join(texts_of(mv.Scene(mv.train(photo(), lr=1e-9, **SMALL)).figure()))
    assert "learn" not in texts and "shapes" not in texts
    assert "shapes" in " ".join(texts_of(mv.Scene(trained()).figure()))


def test_ctrl_c_keeps_the_film_so_far_in_training_and_in_measuring(monkeypatch):
    def interrupt(epoch, network):
        if epoch == 9:
            raise KeyboardInterrupt

    run = mv.train(photo(), callbacks=[interrupt], **SMALL)
    assert (run.stopped, run.epochs) == ("interrupted", [e for e in trained().epochs if e <= 9])
    assert any("interrupted" in text for text in texts_of(mv.Scene(run).figure()))
    paint, calls = snapshot.paint, iter(range(99))
    monkeypatch.setattr(snapshot, "paint", lambda *own: interrupt(next(calls), 0) or paint(*own))
    run = mv.train(photo(), **SMALL)
    assert (run.stopped, run.epochs) == ("interrupted", [*trained().epochs[:9], 60])


class Siren(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(2, 24), torch.nn.Linear(24, 24)
        self.last = torch.nn.Linear(24, 3)

    def forward(self, x):
        return self.last(torch.sin(self.second(torch.sin(30 * self.first(x)))))


class Fourier(Siren):
    def forward(self, x):
        z = 30 * self.first(x)
        waves = torch.cat([z[:, :12].sin(), z[:, 12:].cos()], dim=1)
        return torch.sigmoid(self.last(torch.relu(self.second(waves))))


@pytest.mark.parametrize("kind", [Siren, Fourier])
def test_a_users_own_network_gets_the_same_figure_and_a_run_file(kind, tmp_path):
    torch.manual_seed(0)
    data, model = photo(0.2), kind()
    X, y = torch.tensor(data.X).float(), torch.tensor(data.y).float()
    optimizer, recorder = torch.optim.Adam(model.parameters(), 0.01), mv.Recorder(data, every=20)
    for epoch in range(61):
        optimizer.zero_grad()
        (model(X) - y).square().mean().backward()
        optimizer.step()
        recorder(epoch, model)
    recorder.run.save(tmp_path / "run.npz")
    run, own = mv.load(tmp_path / "run.npz"), model(X).detach().numpy()
    assert isinstance(run.networks[-1], mv.Network) == (kind is Siren)
    assert run.metrics["psnr"][-1] == pytest.approx(psnr(own, data.y), abs=1e-3)
    clear = data.X[:, 1] > -0.5
    for scene in (mv.Scene(run), mv.Scene(model, data=data)):
        figure = scene.figure()
        shown = shown_in(figure, "painting", data.X[clear])
        assert_allclose(shown, np.clip(own[clear], 0, 1), atol=1 / 255)
        assert "layer 2" in texts_of(figure)
        places = {ax.get_label(): ax.bbox for ax in figure.axes}
        assert places["photo"].y1 == places["painting"].y1 and places["painting"].width > 650
    if kind is Fourier:
        z = 30 * model.first(X)
        values = model.second(torch.cat([z[:, :12].sin(), z[:, 12:].cos()], dim=1)).relu().detach()
        unit = int(values[:, :3].std(dim=0).argmax())
        shown = shown_in(figure, f"neuron-2-{unit + 1}", data.X)[:, 0]
        assert np.corrcoef(shown, values[:, unit])[0, 1] < -0.95


def test_a_run_file_holds_the_picture_and_refuses_an_impossible_one(tmp_path):
    trained(0.2).save(path := tmp_path / "run.npz")
    figures = [mv.Scene(run, size=(500, 500)).figure() for run in (trained(0.2), mv.load(path))]
    assert_array_equal(*map(pixels_of, figures))
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    header["data"]["photo"]["width"] = 10**9
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(mv.MlpvizError, match="do not fit a photo"):
        mv.load(path)


def test_no_metadata_reaches_any_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = (
        "Elm Street"
    )
    pixels = Image.fromarray((photo().y.reshape(32, 48, 3) * 255).astype(np.uint8))
    pixels.save("me.jpg", exif=exif, comment="Elm Street")
    assert (tmp_path / "me.jpg").read_bytes().count(b"Elm Street") == 3
    names = [f"out.{suffix}" for suffix in ("png", "svg", "gif", "mp4", "html", "npz", "json")]
    outputs = [word for name in names for word in ("-o", name)]
    result = invoke("render", "me.jpg", *FLAGS, "--size", "320x320", *outputs)
    assert result.exit_code == 0 and "PSNR" in result.output
    assert not [name for name in names if b"Elm Street" in (tmp_path / name).read_bytes()]
    assert {own.compress_type for own in zipfile.ZipFile("out.npz").infolist()} == {0}
    assert "PSNR" in invoke("render", "me.jpg", "--weights", "out.json", "-o", "w.png").output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("render me.png --label red", "--label does not apply to a picture"),
        ("render me.png --resolution 5000", "from 2 to 1,024"),
        ("render me.png --panels predictions", "cannot show a photo"),
        ("render me.png --panels partition", "--activation relu"),
        ("render me.png --morph", "cannot show a photo"),
        ("render me.png --limits 0,1,0,1", "drawn whole"),
        ("render me.png --cross-validate", "--holdout"),
        ("render me.png -o me.png", "is an input"),
        ("render moons --panels painting", "needs a picture"),
        ("render moons --resolution 64", "does not apply"),
        ("step me.png", "cannot show a photo"),
    ],
)
def test_what_does_not_suit_is_refused_before_training(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(mv.Trainer, "fit", None)
    Image.new("RGB", (8, 8)).save("me.png")
    result = invoke(*arguments.split(), "-o", "out.png")
    assert result.exit_code and message in result.output
