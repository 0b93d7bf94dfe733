"""Colours. One ink means one thing in every plot; the hues are colour-blind-safe."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

GroupInk: TypeAlias = Literal["group1", "group2", "group3", "group4", "group5", "group6", "group7"]
RankInk: TypeAlias = Literal["rank1", "rank2", "rank3", "rank4", "rank5", "rank6", "rank7"]
Ink: TypeAlias = (
    Literal["fit", "train", "test", "cv", "truth", "term", "selected", "muted", "paper", "band"]
    | Literal["other", "another", "third", "fourth", "fifth"]
    | GroupInk
    | RankInk
)
"""From "other" on they have no meaning of their own: a legend always names them."""
GROUP_INKS: tuple[Ink, ...] = get_args(GroupInk)
RANK_INKS: tuple[Ink, ...] = get_args(RankInk)
"""For many groups, in order from the lowest mean to the highest."""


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


def _group_inks(named: tuple[str, ...], ranked: tuple[str, ...]) -> dict[Ink, str]:
    return dict(zip(GROUP_INKS + RANK_INKS, named + ranked, strict=True))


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
        "band": "#4f7cc4",
        "other": "#4b3aa6",
        "another": "#3fa7dc",
        "third": "#8f8a1f",
        "fourth": "#882255",
        "fifth": "#4d5b66",
        "paper": "#ffffff",
        **_group_inks(
            ("#0072b2", "#d99400", "#009e73", "#a0306e", "#56b4e9", "#332288", "#6b6b6b"),
            ("#4a1a6b", "#44398a", "#36609c", "#2a82a0", "#1f9e92", "#3fb673", "#86c440"),
        ),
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
        "band": "#7fa6e8",
        "other": "#a99bff",
        "another": "#a8e6ef",
        "third": "#cfc95a",
        "fourth": "#e06c8f",
        "fifth": "#b9c3cc",
        "paper": "#1b1f26",
        **_group_inks(
            ("#3f9be0", "#f0c04a", "#2fc99b", "#e06c9f", "#a8e6ef", "#a99bff", "#b4b4b4"),
            ("#9a6fd6", "#7f86e0", "#5f9fe0", "#45b7d1", "#3fcab0", "#74da85", "#bfe65c"),
        ),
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
        "band": "#8c8c8c",
        "other": "#555555",
        "another": "#a0a0a0",
        "third": "#303030",
        "fourth": "#787878",
        "fifth": "#b8b8b8",
        "paper": "#ffffff",
        **_group_inks(
            ("#202020", "#a0a0a0", "#606060", "#c0c0c0", "#404040", "#808080", "#b0b0b0"),
            ("#383838", "#4e4e4e", "#646464", "#7a7a7a", "#909090", "#a6a6a6", "#bcbcbc"),
        ),
    },
    ramp=("#fafafa", "#606060"),
    diverging=("#404040", "#fafafa"),
)
