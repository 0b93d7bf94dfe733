"""What the command line and the Python API get back for a request."""

from regviz.analysis.notes import all_notes
from regviz.analysis.paths import FitPath
from regviz.analysis.selection import validation
from regviz.analysis.selection.current_error import cross_validated
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.memo import lazy
from regviz.base.words import counted
from regviz.model.fit import FittedModel
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.reduced_design import require_terms
from regviz.model.rows.sample import MAX_FOLDS, Sample
from regviz.model.settings import Settings
from regviz.workflow.request import Request


class Answer:
    """A fit, with the checks and notes that belong to having asked for it in words.

    A model that was `saved` with folds has its cross-validated error without asking again.
    """

    def __init__(
        self, asked: Request, workspace: Workspace, whole: bool = False, saved: bool = False
    ) -> None:
        self._asked, self._studies, self._saved = asked, workspace.studies, saved
        settings = asked.settings
        penalty = PENALTIES[settings.penalization.penalty]
        if obstacle := penalty.setup.obstacle(settings):
            raise RegvizError(obstacle)
        # First for the named columns, since a wrong reading may be why they cannot be fitted.
        table, _ = workspace.source_table(settings.data.source)
        table.require_answers({settings.data.target, *settings.features.inputs})
        sample = workspace.sample(settings)
        table.require_answers(set(sample.read))
        self._table = table
        if not sample.train_count:
            raise RegvizError("A blank canvas has no rows. Draw on it in the window.")
        free = settings.penalization.unpenalized
        if free and "unpenalized" not in penalty.setup.overrules:
            require_terms(workspace.reduced(settings).design, free)
        folds, rows = settings.data.cv, sample.cases
        if asked.validate and isinstance(folds, int) and folds > rows:
            raise RegvizError(
                f"{folds:,} folds cannot be made from {counted(rows, 'training row')}. "
                "Ask for fewer folds."
            )
        if asked.validate or settings.rule in ("min", "1se"):
            _check_leave_one_out(settings, sample)
        self.fit: FittedModel = workspace.fit(settings, whole)

    def check_letters(self) -> None:
        """Ask for the encoding, if names or levels that may be misread would go into a file."""
        self._table.require_answers(set(self.fit.sample.read), writing=True)

    @lazy
    def cv_mse(self) -> float | None:
        fit = self.fit
        if not (self._asked.validate or fit.rule in ("min", "1se")):
            saved = cross_validated(fit, self._studies) if self._saved else None
            return None if saved is None else saved.mse
        path = FitPath(fit)
        if obstacle := path.cv_obstacle:
            raise RegvizError(obstacle)
        values = fit.position
        if fit.rule in ("min", "1se"):
            # Unless its search had to go further, the choice has cross-validated this grid already.
            grid = path.grid(path.extent(None))
            values = grid if fit.position[0] in grid else values
        result = self._studies.finish(path.cv_study(values))
        return float(result.mean[values == fit.position[0]][0])

    @property
    def notes(self) -> list[str]:
        return [*self._asked.notes, *all_notes(self.fit)]


def _check_leave_one_out(settings: Settings, sample: Sample) -> None:
    """Refuse too many refits before solving: a penalty that selects terms has no closed form."""
    choice, data = settings.penalization, settings.data
    selects = PENALTIES[choice.penalty].selects_terms(choice) and not choice.unpenalized
    too_many = data.cv == "loo" and not data.folds and sample.train_count > MAX_FOLDS
    if selects and too_many and sample.columns:
        raise RegvizError(validation.TOO_MANY_REFITS)
