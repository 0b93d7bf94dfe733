"""Pinned fits, each with the ink and the name that it has in every plot."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from regviz.analysis.comparison import scoring
from regviz.base.words import counted, format_number
from regviz.data.generators import Generator
from regviz.features.bases.catalog import BASES, size_of
from regviz.features.parameters.ready_made import MODELS
from regviz.figures.core.axes import shorten
from regviz.figures.core.description import Dash, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import KNOBS, LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Settings
from regviz.workflow.in_use import unread_by_basis, unread_by_penalty
from regviz.workflow.options import OPTIONS, OptionField

# More colours could not be told apart, so pins 6 to 10 use them again, with another dash.
_INKS: tuple[Ink, ...] = ("other", "another", "third", "fourth", "fifth") * 2
_DASHES: tuple[Dash, ...] = (
    *("solid", "solid", "dashed", "dotted", "dashed"),
    *("dashed", "dotted", "solid", "solid", "dotted"),
)
_SHAPES: tuple[Shape, ...] = ("cross",) * 5 + ("ring",) * 5
_MOST_LISTED = 2


@dataclass(frozen=True, eq=False)
class Pin:
    fit: FittedModel
    cv: tuple[float, float] | None
    name: str
    ink: Ink
    dash: Dash = "solid"
    shape: Shape = "cross"


def pinned(scene: Scene) -> list[Pin]:
    """Those that are ready."""
    return named_fits(scene)[0] if scene.fit.settings.pins else []


def named_fits(scene: Scene) -> tuple[list[Pin], str]:
    """The pins that are ready, and the name that the current fit has beside them."""
    wanted = scene.fit.settings.pins
    results = [scene.follow(scoring(settings, scene.workspace)) for settings in wanted]
    known = [
        scored.fit.settings if scored else pin for pin, scored in zip(wanted, results, strict=True)
    ]
    *names, current_name = names_apart([*known, scene.fit.settings])
    pins = [
        Pin(scored.fit, scored.cv, name, ink, dash, shape)
        for scored, name, ink, dash, shape in zip(
            results, names, _INKS, _DASHES, _SHAPES, strict=False
        )
        if scored
    ]
    return pins, current_name


def names_apart(fits: Sequence[Settings]) -> list[str]:
    """Equal names belong to equal settings. The last is the current fit, with the newest data.

    Each says only what sets its fit apart. They come from the settings alone, on any thread.
    """
    facts = [_facts(settings) for settings in fits]
    distinct = {tuple(of_fit.items()) for of_fit in facts}
    counts = Counter(fact for of_fit in distinct for fact in of_fit)
    names = []
    for index, of_fit in enumerate(facts):
        differing = [fact for fact in of_fit.items() if counts[fact] < len(distinct)]
        # What most of many fits have in common goes without saying.
        rare = [fact for fact in differing if counts[fact] <= max(len(distinct) / 2, 2)]
        said = dict(rare or differing)
        if "loss" in said and fits[index].penalization.penalty == "none":
            # “Least squares” names the loss too, and another loss alone implies no penalty.
            is_squared = LOSSES[fits[index].data.loss].is_sum_of_squares
            said.pop("loss" if is_squared and "penalty" in said else "penalty", None)
        listed = (_list_apart(field, fits, index) for field in ("inputs", "terms"))
        name = _joined(*said.values(), *listed)
        names.append(name or _joined(of_fit["penalty"], of_fit.get("basis size", "")))
    return _told_apart(names, fits)


def _facts(settings: Settings) -> dict[str, str]:
    """Return words in the order in which a name gives them. What is usual has none."""
    features, data = settings.features, settings.data
    curve = replace(features, basis="linear") if features.model else features
    loss = LOSSES[data.loss]
    unread = unread_by_basis(curve) | unread_by_penalty(settings.penalization)
    unread |= {knob for knob in KNOBS if knob != loss.knob}
    facts = {
        "penalty": _penalty(settings),
        "basis": MODELS[features.model].title if features.model else BASES[features.basis].title,
        "basis size": "",
    }
    if (size := size_of(curve)) and features.inputs:
        value = getattr(features, size.field)
        is_degree = size.field == "degree"
        facts["basis size"] = f"degree {value}" if is_degree else f"{value} {size.label}"
    if "spline_degree" not in unread and features.spline_degree != 3:
        facts["spline_degree"] = f"pieces of degree {features.spline_degree}"
    moved = (p for p in features.parameters if p.role != "fitted")
    facts["parameters"] = _joined(*(f"{p.name} = {format_number(p.value)}" for p in moved))
    facts["by"] = f"{features.curves} curves by {shorten(data.by)}" if data.by else "no groups"
    facts["source"] = shorten(data.source.name)
    for field, row in OPTIONS.items():
        if row.option.pin is not None and field not in unread:
            facts[field] = _option_words(row, settings.value(field))
    if not loss.is_sum_of_squares:
        facts["loss"] = f"{loss.title} loss"
    facts["excluded"] = f"{len(data.excluded):,} excluded"
    if isinstance(drawn := data.source, Generator):
        facts["n"], facts["noise"] = f"n = {drawn.n:,}", f"noise {format_number(drawn.noise)}"
        facts["seed"] = f"seed {drawn.seed}"
    return {field: words for field, words in facts.items() if words}


def _option_words(row: OptionField, value: Any) -> str:
    if value == row.default:
        return row.option.usual_pin
    if isinstance(value, bool):
        return row.option.pin or (row.label if value else f"no {row.label}")
    if isinstance(value, float):
        value = format_number(value, 6 if row.field == "period" else 3)
    text = str(len(value)) if isinstance(value, tuple) else shorten(str(value))
    return (row.option.pin or f"{row.label} {{}}").format(text)


def _penalty(settings: Settings) -> str:
    choice = settings.penalization
    penalty = PENALTIES[choice.penalty]
    position = ""
    if penalty.knob == "lam":
        position = "best λ" if choice.lam is None else f"λ = {format_number(choice.lam)}"
    elif penalty.knob:
        position = (
            "best size" if choice.size is None else penalty.slider.size_words.format(choice.size)
        )
    mix = f"mix {choice.mix:g}" if "mix" in penalty.options else ""
    refitted = "refitted" if choice.refit and "refit" in penalty.options else ""
    return _joined(penalty.title_under(LOSSES[settings.data.loss]), position, mix, refitted)


def _list_apart(field: str, fits: Sequence[Settings], index: int) -> str:
    """Of the inputs or the typed terms: those of this fit that not every fit has."""
    lists: list[tuple[str, ...]] = [settings.value(field) for settings in fits]
    shared = set.intersection(*map(set, lists))
    if not (others := {name for names in lists for name in names} - shared):
        return ""
    apart, noun = [name for name in lists[index] if name not in shared], field.removesuffix("s")
    if 0 < len(apart) <= _MOST_LISTED:
        return f"with {' and '.join(map(shorten, apart))}"
    if not apart and len(others) == 1:
        return f"without {shorten(others.pop())}"
    return counted(len(lists[index]), noun if field == "inputs" else "typed term")


def _told_apart(names: list[str], fits: Sequence[Settings]) -> list[str]:
    """For what has no words of its own, such as a point that was moved."""

    def rows(settings: Settings) -> Data:
        return replace(settings.data, cv=None)

    counts = Counter(names)
    names = [
        f"{name} (earlier data)" if counts[name] > 1 and rows(settings) != rows(fits[-1]) else name
        for name, settings in zip(names, fits, strict=True)
    ]
    seen: dict[str, list[object]] = {}
    numbered = []
    for name, settings in zip(names, fits, strict=True):
        alike = seen.setdefault(name, [])
        model = rows(settings), settings.features, settings.penalization
        if model not in alike:
            alike.append(model)
        numbered.append(f"{name} ({k + 1})" if (k := alike.index(model)) else name)
    return numbered


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
