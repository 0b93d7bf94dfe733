"""A range that moves to its new ends over a moment, so that the eye can follow the change."""

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation

from regviz.figures.core.description import Box

_MILLISECONDS = 220
# A change of less than this share of the range is smooth as it is.
_SMALL_CHANGE = 0.06


class Glide(QVariantAnimation):
    """Its `valueChanged` signal asks for the range to be drawn again."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setDuration(_MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._start, self._moves = Box(0, 1, 0, 1), [False] * 4

    @property
    def is_moving(self) -> bool:
        return self.state() == self.State.Running

    def leave(self, shown: Box, target: Box, across: bool) -> None:
        """Start from the range that is shown, along one axis, unless the target is near it."""
        self.stop()
        self._start, self._moves = shown, [across, across, not across, not across]
        low, high, new_low, new_high = (
            (shown[:2] + target[:2]) if across else shown[2:] + target[2:]
        )
        if max(abs(new_low - low), abs(new_high - high)) > _SMALL_CHANGE * (high - low) / 2:
            self.blockSignals(True)
            self.start()
            # The first step is taken at once, so a stream of new targets still moves the range.
            self.setCurrentTime(_MILLISECONDS // 10)
            self.blockSignals(False)

    def towards(self, target: Box) -> Box:
        """Return the range to draw now."""
        if not self.is_moving:
            return target
        share, ends = self.currentValue(), zip(self._start, target, self._moves, strict=True)
        return Box(*(old + share * (new - old) if moves else new for old, new, moves in ends))
