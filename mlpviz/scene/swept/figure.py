"""The film of a sweep with one frame for each value of a setting. Nothing is interpolated."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
from matplotlib.patches import Rectangle

from mlpviz.base import words
from mlpviz.base.caption import RowTarget
from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings
from mlpviz.panels import Data, Decision, Loss, View
from mlpviz.panels.base import combined
from mlpviz.panels.registry import check_panel, default_panels, panels_for, panels_from
from mlpviz.panels.view import fullest
from mlpviz.run.clock import NO_TIME
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.swept import SweptSetting
from mlpviz.scene.captions import panel_phrase
from mlpviz.scene.comparison import is_akin
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes
from mlpviz.scene.header import LargeScore
from mlpviz.scene.legend import EVERYTHING, Legend
from mlpviz.scene.notes import alt_notes, panel_notes
from mlpviz.scene.overlay import ensemble_panels
from mlpviz.scene.remounting import mount_in_turn
from mlpviz.scene.score_line import mount_score_line
from mlpviz.scene.single import WIDE, explained_layout
from mlpviz.scene.swept.charts import TWO_CHARTS_FROM, SettingCharts
from mlpviz.scene.swept.chosen import (
    DensePoints,
    ValueTile,
    block_width,
    mount_tiles,
    row_height,
    telling_positions,
)
from mlpviz.scene.swept.shown_values import (
    ValueViews,
    has_crowded_test,
    has_long_list,
    on_shared_test,
    short_labels,
    shown_value,
)
from mlpviz.style.slot import Box, Slot

_ALIKE = 1.02  # Losses within this ratio of each other have no clear winner.
_TILES = 4
_VALUE_SHARE, _VALUE_SIZE = 0.4, 1.5  # The most of the header that its value takes, at this size.
_BESIDE_FROM = 1.3  # The width of the figure's body over its height.
_GAP = 1.8  # In text sizes, as are the next two.
_LEAST_CHART = 8  # Tiles are left out where the charts would be lower than this,
_LEAST_TILE = 4.5  # or where they would be narrower than this.


class SettingFilm(Composition):
    """The trained network at each value, beside charts of the scores and a few chosen values."""

    def __init__(self, swept: SweptSetting, picture: PictureSettings) -> None:
        self._shown = [shown_value(value, picture.overlay) for value in swept.values]
        if picture.overlay:
            ensembles = (shown.run for shown in self._shown)
            swept = replace(swept, given=list(map(on_shared_test, swept.values, ensembles)))
        self._swept, self.clock = swept, swept.clock
        self._is_tested = not np.isnan(swept.quartiles("test_loss")).all()
        self._losses = swept.quartiles("test_loss" if self._is_tested else "loss")[1]
        drawn = [at for at, own in enumerate(self._shown) if not own.has_diverged]
        best = next(iter(telling_positions(self._losses, drawn, 1)), 0)
        self._best = best
        self._views = ValueViews(swept, self._shown, best, picture)
        view = fullest(list(self._views.singles.values()) or [self._views.best])
        super().__init__([view], WIDE, self._usual_title(), [*self.clock.labels.values()])
        self._choose_panels(view)
        self._charts = SettingCharts(swept, self._shown, view)
        self._has_test_tile = has_crowded_test(self._shown[best].run.data)
        self._chosen = telling_positions(self._losses, drawn, _TILES - self._has_test_tile)
        self._is_strip = False
        self.part_count, self.is_cut_short = 2 + len(self._panels), bool(swept.interruption)
        self.captions = [self.result(position) for position in range(len(self.clock))]

    def _choose_panels(self, view: View) -> None:
        """The charts are this film's loss panel. They are drawn whether or not it is named."""
        # A default that suits a network without a hidden layer suits all the others too.
        shallow = (own for own in self._views.singles.values() if not own.hidden)
        best = self._views.best
        asked = ensemble_panels(best) if view.picture.overlay else view.picture.panels
        rows = [
            own if isinstance(part, tuple) else own[0]
            for part in asked or default_panels(next(shallow, best))[:1]
            if (own := tuple(p for p in panels_from([part])[0] if not isinstance(p, Loss)))
        ]
        has_lines = {Decision().has_lines(own) for own in self._views.singles.values()}
        if not asked and rows == [Decision()] and len(has_lines) > 1:
            rows = [Decision(lines=False)]  # They would come and go during the film.
        named = copy.copy(view)
        named.picture = replace(view.picture, panels=tuple(rows))
        self._panels, self._rows = panels_for(named) if rows else ([], None)
        for panel, single in product(self._panels, self._views.singles.values()):
            if not panel.is_empty(single):
                check_panel(panel, single)
        points_at_row = any(isinstance(said.target, RowTarget) for said in view.picture.say or ())
        if points_at_row and len({id(own.data) for own in self._views.joined if own}) > 1:
            raise MlpvizError(
                "A caption cannot point at a row here, because the rows change with the setting. "
                "Point at a place instead, as in @1.5,-2."
            )

    @cached_property
    def alt(self) -> str:  # type: ignore[override]
        chart = f"chart of the {self._charts.lead.title.lower()} against the {self.clock.name}"
        facts = [f"{self.title}."] if self.title else []
        if self._panels:
            facts.append(f"For each value it shows {panel_phrase(self._panels)}, beside a {chart}.")
        else:
            facts.append(f"It is a {chart}.")
        facts += [self._finding(), *self._remarks()]
        facts += [f"{self.result(position)}." for position in self._chosen]
        if self._panels and self._views.singles:
            facts += alt_notes(list(self._views.singles.values()), self._panels)
        return " ".join(filter(None, facts))

    def result(self, position: int) -> str:
        said = " ".join(self._shown[position].wordings[0].split())
        return f"{self.clock.text(self.clock.values[position])}. {said}"

    def position_at(self, time: float | None) -> int:
        """By default, the last value that has a network to show."""
        last = super().position_at(time)
        return (
            last if time is not None or self._is_strip else max(self._views.singles, default=last)
        )

    def still(self, epochs: Sequence[float], is_paged: bool) -> tuple[Composition, list[int]]:
        """A table's pictures are too detailed for small tiles, so its still has large ones."""
        if epochs or self._has_tiles or self.picture.panels or len(self._chosen) < 2:
            return super().still(epochs, is_paged)
        return self.strip([self.clock.values[position] for position in self._chosen]), [0]

    def strip(self, epochs: Sequence[float]) -> Composition:
        strip = copy.copy(self)
        strip._chosen = sorted({self.position_at(value) for value in epochs})
        strip._is_strip, strip.clock, strip.captions = True, NO_TIME, [""]
        vars(strip).update(alt=self.alt, result=lambda position: "")
        return strip

    def mount(self, slot: Slot) -> Show:
        hint = " ".join(filter(None, [self._finding(), self._reading_hint()]))
        values = () if self._is_strip else self._large_values(slot)
        body, show_words = self.decorated(slot, hint, self._remarks(), values, scores_part="clock")
        if not self._panels:
            return combined([show_words, self._charts.mount(body)])
        if self._charts.is_empty and not self._is_strip:
            return combined([show_words, self._mount_main(body, has_tiles=False)])
        box, gap = body.box, _GAP * slot.look.text
        share = 0.92 if len(self._panels) == 1 and not self._is_strip else 1.4
        is_beside = box.aspect > _BESIDE_FROM
        main, side = box.columns([share, 1], gap) if is_beside else box.rows([share, 0.7], gap / 2)
        if self._is_strip:
            self._mount_strip(body.at(main))
            return self._charts.mount(body.at(side), self._chosen)
        side, tile_box = self._shared_with_tiles(body.at(side), is_beside)
        shows = [show_words, self._mount_main(body.at(main), has_tiles=tile_box is not None)]
        if tile_box and (tiles := self._tiles(is_small=True)):
            ring = mount_tiles(body.at(tile_box), tiles)
            first = len(tiles) - len(self._chosen)
            indices = {position: index for index, position in enumerate(self._chosen, first)}
            shows.append(lambda position: ring(indices.get(position)))
        return combined([*shows, self._charts.mount(body.at(side))])

    def _shared_with_tiles(self, slot: Slot, is_beside: bool) -> tuple[Box, Box | None]:
        """The box of the charts, and that of the tiles if there is room for them.

        Beside the main panel, the tiles are a row under the charts. Under it, they are a block.
        """
        box, text, gap = slot.box, slot.look.text, _GAP * slot.look.text
        if not (self._has_tiles and self._chosen):
            return box, None
        if not is_beside:
            width = block_width(slot)
            has_room = min(width / 2, (box.width - width - gap) / _TILES) >= _LEAST_TILE * text
            parts = box.inset(right=width + gap), box.inset(left=box.width - width)
            return parts if has_room else (box, None)
        height = row_height(slot, _TILES)
        # An overlay keeps its second chart, the variance, before it gets tiles.
        least = TWO_CHARTS_FROM if self.picture.overlay else _LEAST_CHART
        has_room = box.height - height - gap / 2 >= least * text
        parts = box.inset(bottom=height + gap / 2), box.inset(top=box.height - height)
        return parts if has_room and box.width >= _TILES * _LEAST_TILE * text else (box, None)

    def _mount_main(self, slot: Slot, has_tiles: bool) -> Show:
        is_scored, stretches = self.views[0].shows("score"), self._views.stretches
        wordings = [own.wordings if is_scored else [own.name] for own in self._shown]
        is_named = is_scored or not self.picture.overlay
        slot, show_scores = mount_score_line(slot, wordings if is_named else ())
        notes = self._notes(has_tiles) if self._views.singles else []

        def mount(index: int) -> Show:
            view = self._views.joined[index]
            if view is None:
                _write_divergence(slot, self._shown[stretches[index].start].wordings[-1])
                return lambda position: None
            # Views of like data share one layout, so that no panel moves during the film.
            kin = [own for own in self._views.joined if own and is_akin(own.data, view.data, True)]
            layout = explained_layout(slot, kin, self._panels, self._rows, notes)
            return layout.without_empty(view).mount(view)

        return combined([show_scores, mount_in_turn(slot, stretches, mount)])

    def _mount_strip(self, slot: Slot) -> None:
        view, tiles = self.views[0], self._tiles(is_small=False)
        if self._panels[0].shows_points and not self._panels[0].shows_rows:
            legend = Legend(
                view, slot.look, slot.box.width, EVERYTHING, self._panels[0].marks_mistakes
            )
            slot = legend.draw_above(slot)
        is_named = self.picture.overlay or view.shows("score")  # Beside each picture's score.
        who = [] if is_named else [f"{self._shown[0].name} is drawn"]
        slot = above_notes(
            slot, [*who, *(self._notes(self._has_tiles)[0] if self._views.singles else ())]
        )
        if tiles:
            mount_tiles(slot, tiles)

    def _notes(self, has_tiles: bool) -> list[list[str]]:
        first, *others = panel_notes(list(self._views.singles.values()), self._panels)
        own = [note for shown in self._shown for note in shown.notes]
        if details := list(dict.fromkeys(value.details for value in self._swept.values))[1:]:
            change = f"from {self._swept.values[0].details} to {details[-1]}"
            own.append(f"The defaults change too: {change}")
        # Without tiles, the line of scores above the one picture says whose it is.
        if has_tiles and self._swept.values[0].seeds > 1:
            whose = "the mean of the seeds" if self.picture.overlay else self._shown[0].name.lower()
            own.append(f"The pictures and their losses are of {whose}")
        if self._has_test_tile:
            own.append("Only training points are drawn here")
        return [list(dict.fromkeys([*own, *first])), *others]

    @property
    def _has_tiles(self) -> bool:
        return any(panel.shape == "plane" for panel in self._panels)

    def _tiles(self, is_small: bool) -> list[ValueTile]:
        panel = Decision(lines=False) if is_small else self._panels[0]
        key, rows = ("test_loss", "test") if self._is_tested else ("loss", "training")
        tiles = [self._test_tile()] if self._has_test_tile else []
        labels = short_labels(self._swept)
        for position in self._chosen:
            view, shown = self._views.singles.get(position), self._shown[position]
            name = self._swept.clock.text(self._swept.clock.values[position])
            if view is None:
                tiles.append(ValueTile(Data(), self._views.best, name, ["diverged"]))
                continue
            view = copy.copy(view)
            if is_small and not view.is_curve:
                view.picture = replace(view.picture, hide=(*(view.picture.hide or ()), "points"))
            loss = words.short(shown.run.metrics.at(shown.run.epochs[-1]).get(key, np.nan))
            notes = [f"{rows} loss {loss}", f"loss {loss}"] if view.shows("score") else []
            is_long = is_small and not self._swept.counts_things and len(name) > 12
            is_long |= has_long_list(self._swept, position)
            tiles.append(
                ValueTile(
                    Data() if panel.is_empty(view) else panel,
                    view,
                    labels[position] if is_long else name,
                    notes,
                )
            )
        return tiles

    def _test_tile(self) -> ValueTile:
        """The test points by themselves, on the same plane and colour scale."""
        like = self._views.best
        data = self._shown[self._best].run.data
        assert data.test
        picture = replace(
            self.picture, limits=like.slice.plane.limits, plane=None, neuron_names=None
        )
        view = View(SnapshotSequence(NO_TIME, [], data.test), picture)
        view.targets.range = like.targets.range
        return ValueTile(DensePoints(), view, "Test points", [f"{len(data.test):,} of them"])

    def _usual_title(self) -> str:
        swept = self._swept
        labels, name = swept.brief_labels, swept.clock.name
        if len(labels) == 1:
            return f"A network with {swept.clock.text(swept.clock.values[0])}"
        if not swept.is_numeric:
            return f"Networks that differ in {'their layers' if swept.name == 'hidden' else name}"
        if swept.counts_things:
            if any(has_long_list(swept, at) for at in (0, -1)):
                labels = [f"{total:,.0f}" for total in swept.clock.values]
            link = "of" if swept.name == "hidden" else "trained with"
            return f"Networks {link} {labels[0]} to {labels[-1]} {name}"
        return f"Networks with {name} from {labels[0]} to {labels[-1]}"

    def _large_values(self, slot: Slot) -> list[LargeScore]:
        """The header has the clock, since the chart has the scores."""
        swept, values = self._swept, []
        room, height = _VALUE_SHARE * slot.box.width, _VALUE_SIZE * slot.look.text
        for position, value in enumerate(swept.values):
            if swept.name != "hidden":
                values.append(LargeScore(swept.brief_labels[position], [swept.clock.name]))
                continue
            run = next(iter(value.runs.values()))
            size = words.count(run.require_weights("A sweep")[-1].parameter_count, "parameter")
            rows = words.count(len(run.data), "training row")
            name = swept.clock.text(swept.clock.values[position])
            labels = [f"{size}, for {rows}", size]
            is_list = swept.name == "hidden" and len(value.value) > 1
            is_cut = slot.look.width(name, height, True) > room
            if has_long_list(swept, position) or (is_list and is_cut):
                name, layers = f"{sum(value.value):,} neurons", f"in {len(value.value)} layers"
                labels = [f"{swept.brief_labels[position]}; {size}", f"{layers}; {size}", layers]
            values.append(LargeScore(name, labels))
        return [v._replace(value=slot.look.elided(v.value, room, height, True)) for v in values]

    def _finding(self) -> str:
        """Where the test loss is lowest. The training loss alone says nothing of which is best."""
        if not self._is_tested or self._charts.lead.key != "loss" or len(self._losses) < 2:
            return ""
        clock, kind = self._swept.clock, "median " if self._swept.values[0].seeds > 1 else ""
        if all(run.has_failed for own in self._swept.values for run in own.runs.values()):
            return "The training fails with every value."
        if np.nanmax(self._losses) <= _ALIKE * np.nanmin(self._losses):
            return f"The {kind}test loss is about the same for every value."
        best = clock.text(clock.values[int(np.nanargmin(self._losses))])
        return f"The {kind}test loss is lowest with {best}."

    def _reading_hint(self) -> str:
        """Dashed lines and the members of an overlay need a word, if every frame has them."""
        views = self._views.singles.values()
        for panel in self._panels if views else ():
            if isinstance(panel, Decision) and (
                self.picture.overlay or all(map(panel.has_lines, views))
            ):
                return panel.caption(next(iter(views)))
        return "A new network is trained for each value."

    def _remarks(self) -> list[str]:
        values, found = self._swept.values, []
        if failed := sum(own.seeds - len(own.readings) for own in values):
            total = sum(own.seeds for own in values)
            some = f"{failed:,} of {total:,} runs diverged (red ×). The scores are of the others."
            found.append("Every run diverged." if failed == total else some)
        return [*found, *filter(None, [self._swept.interruption])]


def _write_divergence(slot: Slot, text: str) -> None:
    """The weights from before a divergence are not a trained network, so none is drawn."""
    theme, box = slot.look.theme, slot.box
    corner, (right, top) = slot.fraction(box.left, box.bottom), slot.fraction(box.right, box.top)
    blank = Rectangle(corner, right - corner[0], top - corner[1], color=theme.faint, linewidth=0)
    slot.figure.add_artist(blank)
    middle = box.left + box.width / 2, box.top + box.height / 2
    slot.write_centred(*middle, text, color=theme.warning, bold=True)
