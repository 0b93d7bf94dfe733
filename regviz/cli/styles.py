"""The flags for the words and axes of one figure, for the page, and for an animation."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from regviz.base.errors import RegvizError
from regviz.figures.catalog import PLOTS
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup, PageSetup
from regviz.figures.styling.drawing import SIDES, drawn, range_problem, restyled
from regviz.figures.styling.ends import read_end
from regviz.figures.styling.rescaling import Side, scale_name, why_no_other_scale, why_no_range

_FOR_ONE_FIGURE = (
    *("title", "x_label", "y_label", "x_range", "y_range", "log", "linear"),
    *("caption", "no_caption"),
)


def check_styles(arguments: Namespace, names: Sequence[str]) -> None:
    for name in _FOR_ONE_FIGURE:
        if getattr(arguments, name) is not None and len(names) != 1:
            raise RegvizError(
                f"--{name.replace('_', '-')} is for one figure. Name it with --figure."
            )
    if arguments.caption is not None and arguments.no_caption:
        raise RegvizError("Give --caption or --no-caption, not both.")
    if both := set(arguments.log or ()) & set(arguments.linear or ()):
        raise RegvizError(f"The {both.pop()} axis cannot be both --log and --linear.")


def page_flags(arguments: Namespace) -> dict[str, Any]:
    given = _given(arguments, "dpi", "font_size", "columns", "greyscale")
    if arguments.page:
        given["width_mm"], given["height_mm"] = arguments.page
    return given


def page_for(saved: PageSetup, arguments: Namespace) -> PageSetup:
    captioned = saved.captioned and not arguments.no_caption
    return replace(saved, captioned=captioned, **page_flags(arguments))


def animation_flags(arguments: Namespace) -> dict[str, Any]:
    given = _given(arguments, "seconds")
    if arguments.pixels is not None:
        given["width"] = arguments.pixels
    if arguments.sweep_range:
        given |= dict(zip(("first", "last", "knob"), (*arguments.sweep_range, None), strict=True))
    return given


def animation_for(saved: AnimationSetup, arguments: Namespace) -> AnimationSetup:
    return replace(saved, **animation_flags(arguments))


def styled_look(scene: Scene, arguments: Namespace, names: Sequence[str]) -> Look:
    look = scene.look
    words: dict[str, Any] = _given(arguments, "title", "caption") | {
        name: off
        for name, off in (("caption", ""), ("legend", False), ("grid", False))
        if getattr(arguments, f"no_{name}")
    }
    for name in names:
        look = restyled(look, name, replace(look.style_of(name), **words))
    for side in SIDES:
        look = _with_axis(replace(scene, look=look), arguments, names[0], side)
    return look


def _with_axis(scene: Scene, arguments: Namespace, name: str, side: Side) -> Look:
    label, ends = getattr(arguments, f"{side}_label"), getattr(arguments, f"{side}_range")
    scale = next((s for s in ("log", "linear") if side in (getattr(arguments, s) or ())), None)
    if label is None and not (ends or scale):
        return scene.look
    if (figure := drawn(name, scene)).message:
        return scene.look

    def changed(look: Look, **changes: Any) -> Look:
        style, measures = look.style_of(name), getattr(figure, side).measures
        axis = replace(getattr(style, side).on(measures), measures=None, **changes)
        return restyled(look, name, replace(style, **{side: axis}))

    look = scene.look if label is None else changed(scene.look, label=label)
    if scale and scale != scale_name(getattr(figure, side)):
        if not PLOTS[name].along and (reason := why_no_other_scale(figure, side)):
            raise RegvizError(f"--{scale} {side} does not apply to “{name}”. {reason}")
        look = changed(look, scale=scale)
        figure = drawn(name, replace(scene, look=look))
    if ends:
        axis = getattr(figure, side)
        low, high = (read_end(axis, end) for end in ends)
        if reason := why_no_range(figure, side) or range_problem(axis, low, high):
            raise RegvizError(f"--{side}-range does not suit “{name}”. {reason}")
        look = changed(look, low=low, high=high)
    return look


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
