"""Choose the kind of figure for what a Scene is given."""

from collections.abc import Mapping
from typing import Any

from mlpviz.base.errors import MlpvizError, on_command_line, option
from mlpviz.base.settings import PictureSettings, setting_name
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.panels import View
from mlpviz.panels.registry import check_panel, panels_for, panels_from
from mlpviz.run.clock import NO_TIME
from mlpviz.run.run import Run
from mlpviz.run.sequence import ONLY_LOGGED, SnapshotSequence
from mlpviz.run.swept import SweptSetting
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.build_up import BuildUp, Turntable
from mlpviz.scene.captions import task_phrase
from mlpviz.scene.comparison import Comparison, Sheet
from mlpviz.scene.composition import Composition, checked_look
from mlpviz.scene.logged import Logged
from mlpviz.scene.morph import Morph
from mlpviz.scene.outputs.figure import SeveralOutputs, has_several_outputs, refuse_several_outputs
from mlpviz.scene.outputs.photo import PhotoFigure
from mlpviz.scene.overlay import Overlay, members_by_name
from mlpviz.scene.single import SQUARE, Single
from mlpviz.scene.step.acts import StepFilm
from mlpviz.scene.swept.figure import SettingFilm

Subject = (
    SnapshotSequence
    | Network
    | Dataset
    | WorkedStep
    | SweptSetting
    | Mapping[str, Run]
    | Mapping[str, Mapping[str, Run]]
)


def composition_of(
    subject: Any, data: Dataset | None, picture: PictureSettings, morphed_epoch: float | None = None
) -> Composition:
    _check_experiment_settings(subject, picture)
    if isinstance(subject, SweptSetting):
        refuse_several_outputs(dict(enumerate(value.runs for value in subject.values)))
        return SettingFilm(subject, picture)
    if isinstance(subject, WorkedStep):
        return StepFilm(subject, picture)
    if not isinstance(subject, Mapping):
        subject = (
            subject.in_steps() if isinstance(subject, Run) and picture.align == "steps" else subject
        )
        view = view_of(subject, data, picture)
        if view.has_data and view.data.photo:
            return PhotoFigure(view)
        if has_several_outputs(view):
            return SeveralOutputs(view)
        if picture.morph and picture.build_up:
            both = f"{option('morph', True)} or {option('build_up', True)}"
            raise MlpvizError(f"Give {both}, not both.")
        if not view.sequence.has_task:
            if picture.demonstration:
                raise MlpvizError(ONLY_LOGGED)
            return Logged(view)
        if picture.demonstration:
            return Morph(view, morphed_epoch) if picture.morph else BuildUp(view)
        is_still = len(view.sequence) == 1 and view.has_data and picture.panels
        if is_still and picture.orbit and any(p.has_camera for p in panels_for(view)[0]):
            return Turntable(view)
        return Single(view)
    refuse_several_outputs(subject)
    if picture.overlay:
        return Overlay(members_by_name(subject), picture)
    is_nested = bool(subject) and all(isinstance(runs, Mapping) for runs in subject.values())
    return Sheet(subject, picture) if is_nested else Comparison(subject, picture)


def _check_experiment_settings(subject: object, picture: PictureSettings) -> None:
    is_swept = isinstance(subject, SweptSetting)
    is_several = is_swept or isinstance(subject, Mapping)
    if picture.clock and not (
        isinstance(subject, SweptSetting) and subject.name == setting_name(picture.clock)
    ):
        example = "mv.sweep(data, vary={'hidden': '1..64'}).scene(clock='hidden')"
        if on_command_line.get():
            example = "mlpviz sweep SOURCE --vary hidden=1..64 --clock hidden"
        raise MlpvizError(
            f"{option('clock')} is for a sweep that varies that setting, as in {example}."
        )
    if picture.overlay and not (is_several and subject):
        raise MlpvizError(
            f"{option('overlay')} draws several runs on one panel. Use it with a sweep or a "
            "comparison, or remove it."
        )
    if picture.demonstration and is_several:
        raise MlpvizError(f"{option(picture.demonstration, True)} shows one run at a time.")
    if picture.without and (is_swept or picture.overlay):
        raise MlpvizError(f"{option('without')} changes one network, and this has many. Remove it.")


def check_picture(subject: Subject, picture: PictureSettings) -> None:
    """Refuse the settings that do not suit these runs, without laying out a figure."""
    is_photo = isinstance(subject, Run) and subject.has_data and subject.data.photo
    if is_photo or has_several_outputs(subject) or picture.overlay:
        composition_of(subject, None, picture)
        return
    for run in _runs_in(subject):
        view = View(run, picture)
        title = task_phrase(view) if picture.title is None else picture.title
        checked_look(picture.size or SQUARE, [view], [title])
        for panel in panels_from(picture.panels or ())[0]:
            # In a comparison, a run leaves out a panel that has nothing to show of it.
            if run is subject or not panel.is_empty(view):
                check_panel(panel, view)


def _runs_in(subject: object) -> list[Run]:
    if isinstance(subject, Mapping):
        return [run for part in subject.values() for run in _runs_in(part)]
    return [subject] if isinstance(subject, Run) else []


def view_of(subject: object, data: Dataset | None, picture: PictureSettings) -> View:
    if data is not None and not (isinstance(subject, Network) and isinstance(data, Dataset)):
        raise MlpvizError("data= takes a Dataset, and goes only with a model: a run has its own.")
    if isinstance(subject, SnapshotSequence):
        return View(subject, picture)
    if isinstance(subject, Network) and data is not None:
        # Given weights are a run that was not trained, as with train(data, weights=...).
        return View(Run(data.as_read_by(subject.input_map.coding), [0], [subject]), picture)
    if isinstance(subject, Network):
        return View(SnapshotSequence(NO_TIME, [subject]), picture)
    if isinstance(subject, Dataset):
        return View(SnapshotSequence(NO_TIME, [], subject), picture)
    raise MlpvizError(
        f"A Scene shows a Run, a Network, a Dataset or runs by name; got {type(subject).__name__}. "
        "For a trained model, add data=Dataset(X, y). To film one, use Recorder or record_fit."
    )
