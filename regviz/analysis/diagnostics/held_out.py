"""What cross-validation predicts for each training row, from the fit that left its fold out."""

from collections.abc import Iterator

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.studies import Studies, Study
from regviz.base.tasks import checkpoint
from regviz.model.far_rows import far_rows
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import build_path
from regviz.model.path import Path
from regviz.model.reduced_design import ReducedDesign

# Each fold is fitted once more, which on a larger model would hold up the Error plot.
_MOST_ROWS, _MOST_CELLS, _MOST_FOLDS = 1500, 200_000, 20


def has_held_out_predictions(fit: FittedModel) -> bool:
    """Return whether the model is small, and each row is in one fold that is tested on the rest."""
    sample, rows = fit.sample, fit.sample.train_count
    is_small = rows <= _MOST_ROWS and rows * len(fit.design.names) <= _MOST_CELLS
    is_plain = not (sample.looks_forward or sample.deals_copies or fit.fitted_parameters)
    return is_small and is_plain and 1 < sample.fold_count <= _MOST_FOLDS


def held_out_predictions(fit: FittedModel, studies: Studies) -> Floats | None:
    """Return one for each training row in order, or None while they are being computed."""
    predictions = studies.follow(_study(fit.reduced, fit.path, fit.position))
    return None if predictions is None else predictions[:, 0]


def interpolated_predictions(fit: FittedModel, studies: Studies) -> Floats | None:
    """Return nearly the same, from one study of the whole path, so that they can follow a drag."""
    path, lam = fit.path, float(fit.position[0])
    lams = path.grid(path.extent(lam)) if path.penalty.knob == "lam" else np.empty(0)
    lams = lams[lams > 0]
    if not (len(lams) and lams[-1] < lam <= lams[0]):
        return held_out_predictions(fit, studies)
    if (predictions := studies.follow(_study(fit.reduced, path, lams))) is None:
        return None
    k = np.count_nonzero(lams >= lam) - 1
    share = (lams[k] - lam) / (lams[k] - lams[k + 1])
    return np.asarray(predictions[:, k] + share * (predictions[:, k + 1] - predictions[:, k]))


def predict_folds(reduced: ReducedDesign, path: Path, values: Floats) -> Floats:
    """Return a row for each training row and a column for each value. A far row has NaN."""
    sample = reduced.sample
    rows = np.flatnonzero(sample.training)
    # As in cross-validation, a far row is always fitted and never tested.
    folds = np.where(np.isin(rows, far_rows(reduced)), -1, sample.roles[rows])
    predictions = np.full((len(rows), len(values)), np.nan)
    for fold in np.unique(folds[folds >= 0]):
        checkpoint(fold / sample.fold_count)
        tested = rows[folds == fold]
        weights = sample.weights.dense()
        weights[tested] = 0
        problem = reduced.pose(reduced.reweighted(weights), path.penalization)
        fits = build_path(problem, path.penalization).at(values).finished()
        predictions[folds == fold] = problem.predict(reduced.terms(tested), fits)
    return predictions


def _study(reduced: ReducedDesign, path: Path, values: Floats) -> Study[Floats]:
    def predict() -> Iterator[Floats]:
        yield predict_folds(reduced, path, values)

    key = (_study, reduced.sample.data, reduced.features, path.penalization, values.tobytes())
    return Study(key, "Predicting the held-out rows", predict)
