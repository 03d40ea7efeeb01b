"""The live playground of a run."""

from base64 import b64encode
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.files import PathLike, expanded, prepare, refuse_other_kind, write_text
from mlpviz.base.settings import (
    PLAYGROUND_PICTURE,
    PictureSettings,
    PlaygroundSettings,
    TrainingSettings,
)
from mlpviz.base.signatures import with_settings
from mlpviz.base.words import escaped
from mlpviz.data.dataset import Dataset
from mlpviz.export.html import html_text
from mlpviz.keywords import PlaygroundKeywords
from mlpviz.network.network import Network
from mlpviz.panels.view import View
from mlpviz.planning.calls.train import train
from mlpviz.playground import markup, offer
from mlpviz.playground.packing import pack
from mlpviz.recording.trained import ModelOptions, TrainedModel
from mlpviz.run.run import Run
from mlpviz.scene.scene import scene_of
from mlpviz.scene.shown import CellOutput, layout_of
from mlpviz.scene.subjects import view_of
from mlpviz.training.trainer import trainer_of

_STILL_SIZE = (720, 600)
_MAKE_A_FILM = "Make a film with mlpviz render"


@with_settings(PlaygroundKeywords, ModelOptions)
class Playground:
    """A web page on which a reader rewinds a run, changes its network or points, and trains on.

    It also works in a notebook cell. The page contains the rows of the data. Without a `theme`, it
    is light or dark as the reader's system is.

    Parameters
    ----------
    subject : Run, Dataset, Network, or a trained model of dense layers
        What the page starts with. A Dataset is first trained as `train` would train it.
    data : Dataset, optional
        The rows for a trained model or a Network. A Network can also be shown without any.
    **settings

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[4], epochs=10)
    >>> mv.Playground(run, controls=["lr", "hidden"]).save("lab.html").name
    'lab.html'
    """

    def __init__(
        self, subject: Any, data: Dataset | None = None, **settings: Unpack[PlaygroundKeywords]
    ) -> None:
        controls = offer.checked_controls(PlaygroundSettings.among(settings).controls)
        given = dict(settings)
        options, known = ModelOptions.taken_from(given), ["controls", *PLAYGROUND_PICTURE]
        if strange := [name for name in given if name not in known]:
            raise unknown("playground setting", strange[0], known)
        picture = PictureSettings.among(settings)
        view = _view(subject, data, picture, options)
        view.task.require_one_target("A playground", _MAKE_A_FILM)
        self.rows = view.points.total if view.has_data else 0
        name = view.data.name if view.has_data else ""
        self.title = picture.title or f"Playground: {name or 'a neural network'}"
        theme = picture.theme if settings.get("theme") else None
        self._view, self._config = view, pack(view, controls, theme)

    def save(self, path: PathLike, fragment: bool = False) -> Path:
        """Write the playground as one HTML file that needs no other file and no network.

        Parameters
        ----------
        path : str or Path
            The file to write. Its name ends in .html.
        fragment : bool, default False
            If True, write a fragment to paste into your own page, and not a whole page.

        Returns
        -------
        Path
            The file that was written.
        """
        check_path(path)
        html = markup.fragment(self._config)
        write_text(path, html if fragment else markup.whole_page(html, self.title))
        return expanded(path)

    def _repr_html_(self) -> str:
        return markup.fragment(self._config, self._still)

    @cached_property
    def _still(self) -> str:
        """For a notebook that is not trusted, where no script runs."""
        view = self._view
        subject = view.run if view.has_data else view.final.network
        assert subject is not None
        layout = layout_of(scene_of(subject, replace(view.picture, size=_STILL_SIZE)))
        address = f"data:image/png;base64,{b64encode(CellOutput(layout).png).decode()}"
        return f'<img alt="{html_text(layout.film.alt)}" src="{address}">'

    def __repr__(self) -> str:
        return f"<{escaped(self.title)}>"


def check_path(path: PathLike) -> None:
    if expanded(path).suffix.lower() not in (".html", ".htm"):
        raise MlpvizError(f"A playground is a web page, so its name ends in .html; got {path}.")
    prepare(path)
    refuse_other_kind(path, "a playground", markup.is_playground)


def check_playable(data: Dataset, settings: TrainingSettings, picture: PictureSettings) -> None:
    """Refuse, before any training, what a playground could not show."""
    data.task.require_one_target("A playground", _MAKE_A_FILM)
    trial = trainer_of(data, settings, False)
    offer.check_size(trial.plan.start, len(data) + len(data.test or ()))
    view_of(trial.plan.start, trial.data, picture)  # This refuses a wrong plane, name or colour.


def _view(
    subject: Any, data: Dataset | None, picture: PictureSettings, options: ModelOptions
) -> View:
    if isinstance(subject, Dataset) and data is None:
        check_playable(subject, TrainingSettings(), picture)
        subject = train(subject, quiet=True)
    elif not isinstance(subject, Run | Network):
        if not isinstance(data, Dataset):
            raise MlpvizError(
                "A Playground takes a Run, a Dataset or a Network; got "
                f"{type(subject).__name__}. For a trained model, add data=Dataset(X, y)."
            )
        model = TrainedModel(subject, data, options)
        subject, data = model.run(lambda run: View(run, picture).slice.plane), None
    return view_of(subject, data, picture)
