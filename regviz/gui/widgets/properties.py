"""Qt properties by keyword. PySide's stubs know only those that a class itself declares."""

from typing import TypeVar

from PySide6.QtCore import QObject

Q = TypeVar("Q", bound=QObject)


def configured(target: Q, **properties: object) -> Q:
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(f"{type(target).__name__} has no property {name}")
    return target
