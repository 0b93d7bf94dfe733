"""Names for fits that are shown together: each says only what sets its fit apart.

They are made from the settings alone, so any thread may ask for them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from regviz.base.words import counted, format_number
from regviz.data.generators import Generator
from regviz.features.bases.catalog import BASES, fields_of, size_of
from regviz.features.parameters.ready_made import MODELS
from regviz.figures.core.axes import shorten
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Settings

_MOST_LISTED = 2


def names_apart(fits: Sequence[Settings]) -> list[str]:
    """Equal names belong to equal settings. The last is the current fit, with the newest data."""
    facts = [_facts(settings) for settings in fits]
    distinct = {tuple(own.items()) for own in facts}
    counts = Counter(fact for own in distinct for fact in own)
    names = []
    for index, own in enumerate(facts):
        differing = [fact for fact in own.items() if fact[1] and counts[fact] < len(distinct)]
        # What most of many fits have in common goes without saying.
        rare = [fact for fact in differing if counts[fact] <= max(len(distinct) / 2, 2)]
        listed = (_list_apart(field, fits, index) for field in ("inputs", "terms"))
        name = _joined(*(words for _, words in rare or differing), *listed)
        names.append(name or _joined(own["penalty"], own["size"]))
    return _told_apart(names, fits)


def _facts(settings: Settings) -> dict[str, str]:
    """In the order in which a name gives them. What is usual, or does not apply, has no words."""
    features, data, choice = settings.features, settings.data, settings.penalization
    basis, source = BASES[features.basis], data.source
    size, fields = size_of(features), () if features.model else fields_of(features)
    count = ""
    if size and size.field in fields and features.inputs:
        value = getattr(features, size.field)
        count = f"degree {value}" if size.field == "degree" else f"{value} {size.label}"
    options = {
        "interactions": "no interactions" * (not features.interactions),
        "raw_inputs": "raw inputs" * features.raw_inputs,
        "width": f"width {format_number(features.width)}" * bool(features.width),
        "period": f"period {format_number(features.period, 6)}" * bool(features.period),
        "spline_degree": f"pieces of degree {features.spline_degree}"
        * (features.spline_degree != 3),
        "knots": {"quantile": "knots at quantiles", "data": "knots at the data"}.get(
            features.knots, ""
        ),
    }
    moved = (p for p in features.parameters if p.role != "fitted")
    drawn = source if isinstance(source, Generator) else None
    return {
        "penalty": _penalty(settings),
        "basis": MODELS[features.model].title if features.model else basis.title,
        "size": count,
        **{field: words * (field in fields) for field, words in options.items()},
        "parameters": _joined(*(f"{p.name} = {format_number(p.value)}" for p in moved)),
        "intercept": "no intercept" * (not features.intercept),
        "standardize": "not standardised" * (not choice.standardize),
        "unpenalized": f"{len(choice.unpenalized)} not penalised" * bool(choice.unpenalized),
        "adjust": f"{len(features.adjust)} adjusted for" * bool(features.adjust),
        "by": f"{features.curves} curves by {shorten(data.by)}" if data.by else "no groups",
        "source": shorten(source.name),
        "target": f"of {shorten(data.target)}",
        "power": "best power" if data.power == "best" else f"power {format_number(data.power)}",
        "weights": f"weighted by {shorten(data.weighted_by)}" if data.weighted_by else "unweighted",
        "where": f"where {shorten(data.where)}" if data.where else "all rows",
        "excluded": f"{len(data.excluded):,} excluded",
        "keep_all": "all rows kept" if data.keep_all else "",
        "n": f"n = {drawn.n:,}" if drawn else "",
        "noise": f"noise {format_number(drawn.noise)}" if drawn else "",
        "seed": f"seed {drawn.seed}" if drawn else "",
    }


def _penalty(settings: Settings) -> str:
    choice = settings.penalization
    penalty = PENALTIES[choice.penalty]
    position = ""
    if penalty.knob == "lam":
        position = "best λ" if choice.lam is None else f"λ = {format_number(choice.lam)}"
    elif penalty.knob:
        position = "best size" if choice.size is None else f"size {choice.size}"
    mix = f"mix {choice.mix:g}" * ("mix" in penalty.options)
    refitted = "refitted" * (choice.refit and "refit" in penalty.options)
    return _joined(penalty.title, position, mix, refitted)


def _list_apart(field: str, fits: Sequence[Settings], index: int) -> str:
    """Of the inputs or the typed terms: those of this fit that not every fit has."""
    lists: list[tuple[str, ...]] = [settings.value(field) for settings in fits]
    shared = set.intersection(*map(set, lists))
    if not (others := {name for names in lists for name in names} - shared):
        return ""
    own, noun = [name for name in lists[index] if name not in shared], field.removesuffix("s")
    if 0 < len(own) <= _MOST_LISTED:
        return f"with {' and '.join(map(shorten, own))}"
    if not own and len(others) == 1:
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
        alike += [model] * (model not in alike)
        numbered.append(f"{name} ({k + 1})" if (k := alike.index(model)) else name)
    return numbered


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
