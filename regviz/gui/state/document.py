"""The settings being explored, and the one door through which they change."""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.figures.core.scene import Look
from regviz.figures.core.styles import PlotStyle
from regviz.figures.styling.drawing import restyled
from regviz.gui.engine.frames import Readouts
from regviz.gui.state.work import Work
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import NO_ROWS, Settings
from regviz.workflow.edits import edited, same_target
from regviz.workflow.play import (
    has_log_doses,
    starting_sparse,
    with_slider_moved,
    with_usual_threshold,
)

_UNDO_STEPS = 200
_UNDO_CELLS = 200_000_000
# Presses of an arrow key this close together are one step to undo.
_SAME_GESTURE_SECONDS = 0.6


class UndoStep(NamedTuple):
    settings: Settings
    work: Work


@dataclass(frozen=True)
class SetAside:
    step: UndoStep
    look: Look
    history: list[UndoStep]
    place: int


class Document(QObject):
    """`settings` are what was last asked for. The document does not fit them.

    Only settings that gave a fit enter the history, and a refusal goes back to the last of those.
    It learns which they are through `accept` and `reject`.
    """

    asked = Signal()
    """`settings` and `look` need a new frame. It comes just before `changed`."""
    changed = Signal()
    """`settings`, `look` or `dragging` did."""
    edited = Signal(object)
    """The user has asked for something else, by changing the fields named, or by none."""
    opened = Signal()
    """Everything is about to be replaced, as by a step of a lesson."""
    looked = Signal()
    """The user has asked for another `look`."""
    released = Signal()
    """A drag has ended."""
    example_requested = Signal(str)
    truth_requested = Signal()
    """The fit is to be made the truth of generated data."""
    stack_requested = Signal(object)
    """These columns are to be stacked, which is work for another thread."""
    refused = Signal(object, object)
    """The exception, and the names of the fields whose change caused it."""

    def __init__(self, settings: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings, self.look = settings, Look()
        self.work = Work.opened(settings)
        self.dragging = False
        self.readouts = Readouts()
        """Those of the last frame."""
        self._refused: UndoStep | None = None
        self._history: list[UndoStep] = []
        self._place = -1
        self._gesture: Hashable = None
        self._recorded_gesture: Hashable = None
        self._last_edit: tuple[frozenset[str], float] = (frozenset(), 0.0)

    @property
    def accepted(self) -> UndoStep:
        """The newest settings that are known to give a fit, and the work that they belong to."""
        return self._history[self._place] if self._history else self._current

    @property
    def _current(self) -> UndoStep:
        return UndoStep(self.settings, self.work)

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._history) - 1

    def edit(self, **changes: Any) -> None:
        traits = self.readouts.traits_of(self.settings.data.source)
        whole = self._with_earlier_basis(with_slider_moved(self.settings, changes, traits))
        whole = with_usual_threshold(self.settings, self._with_own_lambda(whole))
        settings = edited(self.settings, whole, "window", traits, self.readouts.mean_log)
        settings = starting_sparse(settings, self.readouts.rows)
        if settings == self.settings:
            return
        is_new_curve = settings.features.model and changes.keys() & {"model", "inputs"}
        if is_new_curve and has_log_doses(settings, traits):
            self.look = replace(self.look, log_x=True)
        fields, when = self._last_edit
        numeric = all(type(value) in (int, float) for value in changes.values())
        repeated = (
            numeric and fields == changes.keys() and time.monotonic() - when < _SAME_GESTURE_SECONDS
        )
        if not (self.dragging or repeated):
            self._gesture = object()
        self._last_edit, self._refused = (frozenset(changes), time.monotonic()), None
        self.edited.emit(frozenset(changes))
        self._adopt(settings)

    def apply(self, changes: Mapping[str, Any]) -> None:
        """Changes to the settings and the look alike; or an `example`, or `truth_from_fit`."""
        if "example" in changes:
            self.example_requested.emit(changes["example"])
        elif "truth_from_fit" in changes:
            self.truth_requested.emit()
        elif "stack" in changes:
            self.stack_requested.emit(changes["stack"])
        else:
            look = {n: v for n, v in changes.items() if n in Look.__dataclass_fields__}
            if settings := {n: v for n, v in changes.items() if n not in look}:
                self.edit(**settings)
            if look:
                self.set_look(**look)

    def open(self, settings: Settings, look: Look | None = None, work: Work | None = None) -> None:
        """Replace everything, as one step to undo. It belongs to the same work unless told."""
        self.opened.emit()
        self.work = work or self.work
        self._gesture, self._last_edit, self._refused = object(), (frozenset(), 0.0), None
        self.look = look or self.look.for_other_data()
        self.edited.emit(frozenset())
        self._adopt(settings)

    def set_dragging(self, dragging: bool) -> None:
        """All the edits of one drag are one step to undo."""
        if dragging:
            self._gesture = object()
        else:
            self._last_edit = (self._last_edit[0], 0.0)
        self.dragging = dragging
        self.changed.emit()
        if not dragging:
            self.released.emit()

    def refuse(self, message: str) -> None:
        """For a request that never became settings, such as a number that was mistyped."""
        self.refused.emit(RegvizError(message), ())

    def set_look(self, **changes: Any) -> None:
        self.looked.emit()
        if (look := replace(self.look, **changes)) != self.look:
            self.look = look
            self._adopt(self.settings)

    def restyle(self, plot: str, style: PlotStyle) -> None:
        self.set_look(**vars(restyled(self.look, plot, style)))

    def accept(self, fitted: Settings) -> None:
        """What was last asked for gave a fit, and `fitted` are the settings of that fit."""
        if fitted.rule:
            # Its answer comes with a later frame.
            return
        self._record(UndoStep(fitted, self.work))
        if fitted != self.settings:
            # A rule has become a number, and from here on the number is what is asked for.
            self._adopt(fitted)

    def reject(self, error: Exception, shown: Settings | None) -> None:
        """What was last asked for gave no fit. The plots still have the settings `shown`."""
        fields, refused = self._last_edit[0], self._current
        if self.accepted != refused:
            settings, self.work = self.accepted
            self._adopt(settings)
        elif not self._history and shown is not None and shown != self.settings:
            # A lesson's first step has no earlier one to go back to.
            self._adopt(shown)
        self._refused = refused
        self.refused.emit(error, fields)

    def retry(self, changes: Mapping[str, Any]) -> None:
        """Ask again for what was last refused, with these changes."""
        if self._refused is not None:
            self.settings, self.work = self._refused
            self.edit(**changes)

    def set_aside(self) -> SetAside:
        """Start a history of its own, until `take_up` is given back what this returns."""
        aside = SetAside(self._current, self.look, self._history, self._place)
        self._history, self._place = [], -1
        return aside

    def take_up(self, aside: SetAside) -> None:
        self._history, self._place = aside.history, aside.place
        self.open(aside.step.settings, aside.look, aside.step.work)

    def undo(self) -> None:
        pending = self._current != self.accepted
        self._travel(self._place - (not pending))

    def redo(self) -> None:
        self._travel(self._place + 1)

    def abandon(self) -> None:
        """Give up on settings that are still being fitted."""
        self._travel(self._place)

    def _with_own_lambda(self, changes: dict[str, Any]) -> dict[str, Any]:
        """λ has another scale under each penalty, so each gets back its own, or has one chosen."""
        now, penalty = self.settings, changes.get("penalty")
        if penalty in (None, now.penalization.penalty):
            return changes
        lambdas = (
            earlier.penalization.lam
            for earlier, _ in reversed(self._history[: self._place + 1])
            if earlier.penalization.penalty == penalty and same_target(earlier, now)
        )
        return {"lam": next(lambdas, None)} | changes

    def _with_earlier_basis(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A basis that came with a penalty goes with it, and the one before it comes back."""
        now, name = self.settings, self.settings.penalization.penalty
        if changes.get("penalty", name) == name or "basis" in changes:
            return changes
        steps = (step.settings for step in reversed(self._history[: self._place + 1]))
        earlier = next((step for step in steps if step.penalization.penalty != name), None)
        if earlier is None or earlier.data.source != now.data.source:
            return changes
        if not PENALTIES[name].setup.implied(earlier.features):
            return changes
        fields = ("basis", "count", "knots", "spline_degree")
        return {field: earlier.value(field) for field in fields} | changes

    def _travel(self, place: int) -> None:
        if 0 <= place < len(self._history):
            self._place, self._recorded_gesture, self._gesture = place, None, object()
            self._last_edit = (frozenset(), 0.0)
            settings, self.work = self._history[place]
            if settings.data.source != self.settings.data.source:
                self.look = replace(self.look, selection=NO_ROWS)
            self.edited.emit(frozenset())
            self._adopt(settings)

    def _adopt(self, settings: Settings) -> None:
        self.settings = settings
        self.asked.emit()
        self.changed.emit()

    def _record(self, step: UndoStep) -> None:
        if self._history and self._history[self._place] == step:
            return
        keep = self._place + (self._gesture is None or self._gesture is not self._recorded_gesture)
        self._history = _affordable([*self._history[:keep], step][-_UNDO_STEPS:])
        self._place, self._recorded_gesture = len(self._history) - 1, self._gesture


def _affordable(history: list[UndoStep]) -> list[UndoStep]:
    """The newest steps, back to where earlier tables would hold too much memory."""
    kept, cells = {id(history[-1].settings.data.source)}, 0
    for index in reversed(range(len(history))):
        table = history[index].settings.data.source
        if isinstance(table, Table) and id(table) not in kept:
            kept.add(id(table))
            cells += table.rows * len(table.columns)
            if cells > _UNDO_CELLS:
                return history[index + 1 :]
    return history
