"""Giving keys to actions, so that the platform's own keys never make a shortcut ambiguous."""

from PySide6.QtGui import QAction, QKeySequence

Key = QKeySequence.StandardKey | str


class Shortcuts:
    """Qt runs neither of two actions that have the same key.

    The keys of a `StandardKey` depend on the platform: Refresh is Ctrl+R on macOS and GNOME. So a
    key that is given by name is removed from every `StandardKey`.
    """

    def __init__(self) -> None:
        self._keys: dict[QAction, tuple[Key, ...]] = {}

    def assign(self, action: QAction, keys: tuple[Key, ...]) -> None:
        self._keys[action] = keys
        named = [QKeySequence(k) for own in self._keys.values() for k in own if isinstance(k, str)]
        for each, own in self._keys.items():
            each.setShortcuts([sequence for key in own for sequence in _sequences(key, named)])


def _sequences(key: Key, named: list[QKeySequence]) -> list[QKeySequence]:
    if isinstance(key, str):
        return [QKeySequence(key)]
    return [sequence for sequence in QKeySequence.keyBindings(key) if sequence not in named]
