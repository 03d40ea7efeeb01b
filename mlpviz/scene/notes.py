"""What a figure leaves out or changes: a few words under the panel, and more in the alt text."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.panels import BasePanel, View
from mlpviz.run.slicing import agreement

NO_REGION = "No region is drawn, as no flat slice is true to the model"


def panel_notes(views: Sequence[View], panels: Sequence[BasePanel]) -> list[list[str]]:
    """The notes of each panel. A note that several share goes with the first of them."""
    view, notes = views[0], [panel.notes(views) for panel in panels]
    on_plane = [index for index, panel in enumerate(panels) if panel.uses_plane(view)]
    with_points = [
        index for index, panel in enumerate(panels) if panel.shows_points and not panel.shows_rows
    ]
    if with_points and view.shows("points"):
        in_layers = any(panels[i].shape == "box" and i not in on_plane for i in with_points)
        notes[with_points[0]][:0] = point_notes(views, bool(on_plane), in_layers)
    if on_plane:
        notes[on_plane[0]][:0] = _plane_notes(views, any(panels[i].needs_network for i in on_plane))
    for panel, own in zip(panels, notes, strict=True):
        if panel.shape == "tiles" and not view.final.network:
            own.append("Only dense layers are shown")
    notes[0] += removal_notes(view)
    firsts = {note: index for index, own in reversed([*enumerate(notes)]) for note in own}
    return [[n for n in dict.fromkeys(own) if firsts[n] == i] for i, own in enumerate(notes)]


def figure_notes(views: Sequence[View], panels: Sequence[BasePanel]) -> list[str]:
    """The notes of all the panels together."""
    return [note for own in panel_notes(views, panels) for note in own]


def alt_notes(views: Sequence[View], panels: Sequence[BasePanel]) -> list[str]:
    """Every note as a sentence, and then the details that only the alt text has."""
    view = views[0]
    sentences = [note if note.endswith(".") else f"{note}." for note in figure_notes(views, panels)]
    if any(panel.uses_plane(view) for panel in panels):
        plane = view.slice.plane
        if (np.count_nonzero(plane.reader, axis=0) > 1).any():
            sentences.append("Each axis is a weighted sum of standardised features.")
        if sum(map(bool, plane.categories)) == 1:
            sentences.append("Points are spread out across their category.")
    elif not view.picture.panels and view.has_data and not panels[0].shows_rows:
        sentences.append(f"{NO_REGION}.")
    for sequence in (own.sequence for own in views if own.sequence.has_metrics):
        if (rows := sequence.metrics.sample_rows) and len(sequence) > 1:
            last = f"the last {sequence.clock.name}"
            sentences.append(f"Before {last}, scores are of a fixed sample of {rows:,} rows.")
    sentences += [detail for panel in panels for detail in panel.details(views)]
    return list(dict.fromkeys(sentences))


def removal_notes(view: View) -> list[str]:
    removed = view.picture.without or ()
    noun = "neurons" if len(removed) > 1 else "neuron"
    return [f"Without {noun} {listing(removed)}"] if removed else []


def point_notes(views: Sequence[View], on_plane: bool, in_layers: bool) -> list[str]:
    """Which points are left out, and how to read those that coincide."""
    partial = [view.points for view in views if not view.points.is_complete]
    thinned = sorted({(len(points), points.total) for points in partial})
    notes = [f"{shown:,} of {total:,} points drawn" for shown, total in thinned]
    outside = {view.outside_count for view in views} - {0} if on_plane else set()
    far = {int(view.is_far.sum()) for view in views} - {0}
    if outside:
        many = words.count(max(outside), "point lies", "points lie")
        notes.append(f"{'Up to ' if len(outside) > 1 else ''}{many} outside")
    elif far and not on_plane:
        notes.append(f"{words.count(max(far), 'far point')} left out")
    if beyond := max(map(_beyond_the_scale, views)):
        notes.append(f"{words.count(beyond, 'target')} beyond the colour scale")
    notes += dict.fromkeys(note for view in views for note in _table_notes(view, on_plane))
    if any(_has_piles(view, on_plane, in_layers) for view in views):
        notes.append(f"A larger mark is several {'drawn ' if partial else ''}rows on one spot")
    return notes


def _table_notes(view: View, on_plane: bool) -> list[str]:
    notes, points = view.gap_notes(), view.points
    if not on_plane:
        return notes
    if not view.is_on_slice.all():
        origin, rows = view.plane.origin, round(points.weights[view.is_on_slice].sum())
        names, categories = view.data.feature_names, view.data.categories
        held = (f"{names[n]}: {categories[n][int(origin[n])]}" for n in view.held_categories)
        notes.append(f"Drawn: only the {words.count(rows, 'row')} with {listing(held, 4)}")
    if unplaced := round(
        points.weights[points.filled_in(view.plane.reader) & view.is_on_slice].sum()
    ):
        notes.append(f"{words.count(unplaced, 'row')} with missing values not drawn")
    if view.has_network and (untrained := _untrained_categories(view)):
        notes.append(f"No training row has {listing(untrained, 3)}, so that band is a guess")
    return notes


def _untrained_categories(view: View) -> list[str]:
    plane = view.plane
    places = plane.project(view.data.X).T if plane.has_bands else np.empty((2, 0))
    axes = zip(plane.labels, plane.categories, plane.bands, places, strict=True)
    return [
        f"{label} = {name}"
        for label, names, bands, codes in axes
        for code, name in zip(bands, names, strict=True)
        if code not in codes
    ]


def _has_piles(view: View, on_plane: bool, in_layers: bool) -> bool:
    spaces = [view.places] if on_plane else []
    if in_layers:
        spaces += map(view.frame(-1).values, range(len(view.hidden)))
    return any(len(np.unique(places, axis=0)) < len(places) for places in spaces)


def _beyond_the_scale(view: View) -> int:
    bar, y = view.targets.color_bar, view.points.y
    return int(((y < bar.low) | (y > bar.high)).sum()) if bar else 0


def _agreement(view: View) -> float:
    """The slice's agreement with the model, on the points that are drawn."""
    if view.is_on_slice.all() or not view.is_on_slice.any():
        return view.slice.agreement
    return agreement(view.sequence, view.slice.plane, view.points, view.is_on_slice)


def _plane_notes(views: Sequence[View], with_model: bool) -> list[str]:
    notes, wording = [], views[0].targets.words
    for description in filter(None, dict.fromkeys(view.slice.plane.description for view in views)):
        notes.append(description[0].upper() + description[1:])
        shares = [_agreement(v) for v in views if v.slice.plane.description == description]
        ends = dict.fromkeys(f"{int(share * 100 + 1e-9)}%" for share in (min(shares), max(shares)))
        if with_model:
            said = f"It agrees with the model on {' to '.join(ends)} of points"
            notes.append(said + wording.tolerance + (wording.shortfall if min(shares) < 1 else ""))
    return notes
