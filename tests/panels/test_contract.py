"""Every panel, on every awkward run."""

import pytest

import mlpviz as mv
from mlpviz.panels.choice import NAMED
from tests.drawing import AWKWARD, assert_same_picture, awkward, axes_of, pixels_of

PANELS = [*NAMED, "neuron-1-1"]
WITHOUT_NEURONS = {"no hidden layer", "sampled"}
REFUSED = {
    "neurons": WITHOUT_NEURONS,
    "neuron-1-1": WITHOUT_NEURONS,
    "hidden-space": WITHOUT_NEURONS,
    "diagram": {"sampled"},
    "partition": set(AWKWARD) - {"step xor", "deep relu", "dead neuron"},
    "confusion": {"curve", "surface"},
    "samples": set(AWKWARD) - {"images"},
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("panel", PANELS)
def test_fast_frames_match_a_full_redraw_in_any_order(panel, name):
    run = awkward(name)
    if name in REFUSED.get(panel, ()):
        with pytest.raises(mv.MlpvizError):
            mv.Scene(run, panels=[panel])
        return
    scene = mv.Scene(run, panels=[panel], size=(420, 360))
    order = [len(scene) - 1, 0, len(scene) // 2]
    frames = list(scene._film.draw(order))
    figure = scene.figure(at_epoch=scene.epochs[order[-1]])
    assert ("neuron-1-1" if panel == "neurons" else panel) in axes_of(figure)
    assert_same_picture(frames[-1], pixels_of(figure))
    assert (frames[0] != frames[1]).any() == (len(scene) > 1)


@pytest.mark.parametrize("panel", [p for p in PANELS if p != "samples"])
def test_each_panel_serves_two_runs_of_unequal_length(panel):
    long = awkward("dead neuron")
    scene = mv.compare({"long": long, "short": long.keeping([0, 1])}, panels=panel, size="blog")
    assert_same_picture(list(scene.frames())[-1], pixels_of(scene.figure()))


@pytest.mark.parametrize(
    "settings",
    [
        {"theme": "dark", "shading": "hard"},
        {"theme": "print", "panels": "decision,neurons,hidden-space,diagram,loss", "size": "slide"},
        {"panels": "diagram", "node_maps": True, "edge_labels": "numbers"},
        {"panels": "diagram", "edge_labels": "symbols", "neuron_names": "a,b"},
        {"morph": True, "size": (400, 400)},
        {"without": "1.2", "size": "phone"},
    ],
)
def test_settings_keep_to_the_fast_path(settings):
    scene = mv.Scene(awkward("deep relu"), **settings)
    order = [0, len(scene) - 1, 2]
    assert_same_picture(
        list(scene._film.draw(order))[-1], pixels_of(scene.figure(at_epoch=scene.epochs[2]))
    )
