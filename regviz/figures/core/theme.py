"""Colours. One ink means one thing in every plot; the hues are colour-blind-safe."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

Ink: TypeAlias = (
    Literal["fit", "train", "test", "cv", "truth", "term", "selected", "muted", "paper"]
    | Literal["other", "another", "third", "fourth", "fifth"]
)
"""The last five have no meaning of their own: a legend always names them."""


@dataclass(frozen=True, eq=False)
class Theme:
    text: str
    grid: str
    inks: Mapping[Ink, str]
    ramp: tuple[str, ...]
    """From low to high, for images of one-sided values."""
    diverging: tuple[str, ...]

    @property
    def paper(self) -> str:
        return self.inks["paper"]

    @property
    def muted(self) -> str:
        return self.inks["muted"]


LIGHT = Theme(
    text="#1d232b",
    grid="#e9ecf0",
    inks={
        "fit": "#d55e00",
        "train": "#0072b2",
        "test": "#b5478f",
        "cv": "#009e73",
        "truth": "#1d232b",
        "term": "#7d8ba1",
        "selected": "#e6a800",
        "muted": "#66707e",
        "other": "#4b3aa6",
        "another": "#3fa7dc",
        "third": "#8f8a1f",
        "fourth": "#882255",
        "fifth": "#4d5b66",
        "paper": "#ffffff",
    },
    ramp=("#fdfbe6", "#c5e5c3", "#74bfc0", "#3d84b0", "#33427f"),
    diverging=("#5b4a9b", "#b5add3", "#f7f7f5", "#e3c180", "#96620f"),
)

DARK = Theme(
    text="#e6e9ee",
    grid="#2c323b",
    inks={
        "fit": "#ff8a3d",
        "train": "#56b4e9",
        "test": "#e58fc4",
        "cv": "#2fc99b",
        "truth": "#e6e9ee",
        "term": "#8494ad",
        "selected": "#f5d442",
        "muted": "#9aa4b2",
        "other": "#a99bff",
        "another": "#a8e6ef",
        "third": "#cfc95a",
        "fourth": "#e06c8f",
        "fifth": "#b9c3cc",
        "paper": "#1b1f26",
    },
    ramp=("#d9dcc0", "#8fb8a0", "#4f8f99", "#2f5a85", "#232a52"),
    diverging=("#a395e0", "#574f85", "#23272e", "#7d6430", "#e0b25c"),
)

GREYSCALE = Theme(
    text="#000000",
    grid="#ececec",
    inks={
        "fit": "#000000",
        "train": "#7a7a7a",
        "test": "#3a3a3a",
        "cv": "#1c1c1c",
        "truth": "#000000",
        "term": "#8c8c8c",
        "selected": "#000000",
        "muted": "#555555",
        "other": "#555555",
        "another": "#a0a0a0",
        "third": "#303030",
        "fourth": "#787878",
        "fifth": "#b8b8b8",
        "paper": "#ffffff",
    },
    ramp=("#fafafa", "#606060"),
    diverging=("#404040", "#fafafa"),
)
