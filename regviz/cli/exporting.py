"""The export command: figures, an animation, a live page or a report."""

import math
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from regviz.analysis.comparison import every_penalty
from regviz.analysis.paths import FitPath
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote
from regviz.cli import styles
from regviz.cli.sources import base_project
from regviz.export.live.page import save_live_page
from regviz.export.live.sliders import plots_beside
from regviz.export.pictures.animation import save_sweep
from regviz.export.pictures.rendering import save_picture
from regviz.export.pictures.sheet import FORMATS, Sheet, format_of, page_figure, sheet_for
from regviz.export.report import save_report
from regviz.figures.catalog import PLOTS, describe, plot_named
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import AnimationSetup, PageSetup, Swept
from regviz.figures.topics import Circumstances, report_plots, stored_plots
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import DEFAULT_FOLDS
from regviz.project.format import Project
from regviz.workflow.request import Answer

_USUAL_COUNT = 4
_GIF_ONLY = {"width", "seconds"}
_ONLY_A_STEP = WarningNote(
    "This is a report of the lesson’s first step. For the whole lesson, add --lesson."
)


def write_export(
    arguments: Namespace, answer_for: Callable[[Project, Workspace], Answer]
) -> list[str]:
    """Write the file that the arguments ask for, and return the notes."""
    form = format_of(arguments.out.name, (*FORMATS, ".gif", ".html"))
    form = "live" if form == "html" and arguments.sweep else form
    _check_flags(arguments, form)
    for name in arguments.figure or ():
        plot_named(name)
    project, workspace = base_project(arguments), Workspace()
    if not project.settings.data.target:
        # The window opens a table with folds, which the Error plot needs.
        project = replace(project, settings=project.settings.changed(cv=DEFAULT_FOLDS))
    saved = tuple(name for name in project.plots if name in PLOTS)
    named = arguments.figure or (() if form == "html" else saved)
    page = styles.page_for(project.look.page, arguments)
    Sheet.of(page).check(len(named) or _USUAL_COUNT)
    styles.check_styles(arguments, named)
    answer = answer_for(project, workspace)
    fit = answer.fit
    names = (
        named or saved or _usual_plots(project, fit, arguments.sweep if form == "live" else None)
    )
    if form == "html" and not arguments.figure:
        names = report_plots(fit.settings, tuple(names))
    if not fit.settings.pins and any(name.startswith("compare") for name in names):
        fit = workspace.fit(fit.settings.changed(pins=every_penalty(fit.settings)))
    look = styles.look_for(project.look, fit, arguments, names)
    animation = replace(look.animation, **styles.animation_flags(arguments))
    look = replace(look, page=page, animation=animation)
    scenes, on_folds = _scenes_with_folds(Scene(fit, look, workspace), names)
    look = styles.styled_look(scenes[names[0]], arguments, names)
    scene, notes = Scene(fit, look, workspace), [*answer.notes, *on_folds]
    scenes = {name: replace(folded, look=look) for name, folded in scenes.items()}
    if form == "html":
        written = save_report(scene, names, arguments.out, notes, scenes, _fit_with_folds(scene))
        return [*notes, *written, *([_ONLY_A_STEP] if project.lesson else [])]
    if form == "live":
        # A project's range is that of its animation.
        ends = AnimationSetup(**styles.animation_flags(arguments))
        return answer.notes + save_live_page(scene, names, arguments.sweep, arguments.out, ends)
    if form == "gif":
        what: Swept = (arguments.sweep or ["penalty" if fit.penalty.knob else "basis"])[0]
        return answer.notes + save_sweep(scene, names, what, arguments.out)
    return notes + _write_picture(arguments, names, scene, scenes)


def _usual_plots(project: Project, fit: FittedModel, swept: list[Swept] | None) -> tuple[str, ...]:
    """Return the plots that the window shows for this fit, with one about what is swept."""
    positive = fit.sample.span(fit.sample.response.name).low > 0
    now = Circumstances(on_power=swept == ["power"], positive=positive)
    return plots_beside(stored_plots(project.topic, fit.settings, now), swept or ())


def _check_flags(arguments: Namespace, form: str) -> None:
    if form == "html" and styles.page_for(PageSetup(), arguments) != PageSetup():
        raise RegvizError("A report lays out its own figures. Leave out the flags for their size.")
    if form == "gif" and styles.page_flags(arguments):
        raise RegvizError("An animation’s size is given by --pixels. Leave out the page’s flags.")
    if form == "gif" and len(arguments.sweep or ()) > 1:
        raise RegvizError("An animation sweeps one knob. For two, end --out with .html.")
    if form == "live":
        if styles.page_flags(arguments) or set(styles.animation_flags(arguments)) & _GIF_ONLY:
            raise RegvizError(
                "A live page fits its screen. Leave out the flags for size and length."
            )
    elif form != "gif" and (arguments.sweep or styles.animation_flags(arguments)):
        raise RegvizError("The flags for an animation need an --out that ends with .gif.")


def _write_picture(
    arguments: Namespace, names: Sequence[str], scene: Scene, scenes: dict[str, Scene]
) -> list[str]:
    figures = [page_figure(name, scenes[name]) for name in names]
    blank = [
        f"“{name}” does not apply. {figure.message}"
        for name, figure in zip(names, figures, strict=True)
        if figure.message
    ]
    if len(blank) == len(figures):
        raise RegvizError(blank[0])
    return [*blank, *save_picture(figures, arguments.out, sheet_for(scene, scene.look.page))]


def _scenes_with_folds(scene: Scene, names: Sequence[str]) -> tuple[dict[str, Scene], list[str]]:
    """Return the scene to draw each figure from, and a note if the map had to be given folds."""
    fit, scenes = scene.fit, dict.fromkeys(names, scene)
    obstacle = FitPath(fit).cv_obstacle
    lacks_folds = "map" in names and fit.settings.data.cv is None
    if not (lacks_folds and obstacle and obstacle in (describe("map", scene).message or "")):
        return scenes, []
    folded = scene.workspace.fit(fit.settings.changed(cv=DEFAULT_FOLDS))
    note = f"“map” uses {FitPath(folded).cv_method}. Give --cv or --folds for other folds."
    return scenes | {"map": replace(scene, fit=folded)}, [note]


def _fit_with_folds(scene: Scene) -> FittedModel:
    """Add folds, so that a report leads with the error on new rows, unless they take long."""
    fit, data = scene.fit, scene.fit.settings.data
    if data.cv or data.folds or fit.sample.test_count:
        return fit
    if math.isfinite(fit.penalty.searcher.proven_up_to):
        return fit
    return scene.workspace.fit(fit.settings.changed(cv=DEFAULT_FOLDS))
