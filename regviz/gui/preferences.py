"""What is remembered between runs."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

_RECENT = 10


class Preferences:
    def __init__(self, folder: Path) -> None:
        """`folder` also holds the log and the recovery files."""
        self.folder = folder
        self._stored = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Any) -> Any:
        """Of the same type as `default`, whatever the file holds."""
        value = self._stored.value(key, default)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Any) -> None:
        self._stored.setValue(key, value)

    @property
    def recent(self) -> list[Path]:
        paths = (self.get(f"recent/{index}", "") for index in range(_RECENT))
        return [Path(path) for path in paths if path]

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path, *self.recent]))[:_RECENT]
        for index, known in enumerate(paths):
            self.set(f"recent/{index}", str(known))

    def forget_recent(self) -> None:
        self.forget("recent")

    def forget(self, group: str) -> None:
        self._stored.remove(group)

    def flush(self) -> None:
        self._stored.sync()
