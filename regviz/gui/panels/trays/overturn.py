"""The slider that leaves out the most influential rows. Only its button changes the model."""

from regviz.base.notes import Remedy
from regviz.base.words import counted
from regviz.figures.core.description import Rule
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.trays.theory import Bar
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.basics import push_button
from regviz.gui.widgets.slider import whole_numbers


class OverturnBar(Bar):
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(document, scheduler)
        self._remedy: Remedy | None = None
        self._last = 1
        self.left_out = self._slider(
            "rows left out",
            whole_numbers(0, self._last),
            "How many of the most influential rows these plots leave out. The model keeps them.",
        )
        self.exclude = push_button("Exclude these rows", "")
        self._sliders.addWidget(self.exclude)
        self.left_out.changed.connect(lambda k: document.set_look(left_out=max(int(k), 0)))
        self.exclude.clicked.connect(self._exclude)

    def show_frame(self, frame: Frame) -> None:
        if (figure := frame.figures.get("overturn")) is None:
            return
        last = int(figure.x.reach[1]) if figure.x.reach else 0
        markers = (m.position for m in figure.marks if isinstance(m, Rule) and m.handle)
        count = int(next(markers, 0))
        if last and last != self._last:
            self._last = last
            self.left_out.set_scale(whole_numbers(0, last))
        self.left_out.show_value(count)
        self.left_out.setEnabled(last > 0)
        self._remedy = figure.remedy if count else None
        self.exclude.setEnabled(count > 0)
        self.exclude.setToolTip(f"Fit the model without {counted(count, 'row')}." if count else "")

    def _exclude(self) -> None:
        if self._remedy:
            self._document.apply({**self._remedy.changes, "left_out": 0})
