"""Every loss under every penalty, against SciPy on the objective as it is written down."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.optimize import minimize

import regviz
from regviz.model.losses.catalog import LOSSES
from regviz.model.path import Path
from regviz.model.penalties.catalog import PENALTIES
from tests.extension.non_negative_penalty import NonNegativeRidge

ROWS, DELTA, WIDE_DELTA, TAU = 36, 0.8, 9.0, 0.3


def huber(y, eta):
    within = np.clip(y - eta, -DELTA, DELTA)
    return within * (2 * (y - eta) - within), -2 * within


def bisquare(y, eta):
    rest = np.maximum(1 - ((y - eta) / WIDE_DELTA) ** 2, 0)
    return WIDE_DELTA**2 / 3 * (1 - rest**3), -2 * (y - eta) * rest**2


def poisson(y, eta):
    mean = np.exp(eta)
    return 2 * (y * np.log(np.maximum(y, 1)) - y * eta - y + mean), 2 * (mean - y)


# Each gives the loss of each row, and its slope by η.
EACH = {
    "squared": lambda y, eta: ((y - eta) ** 2, 2 * (eta - y)),
    "huber": huber,
    "bisquare": bisquare,
    "quantile": lambda y, eta: (2 * (y - eta) * (TAU - (y < eta)), None),
    "logistic": lambda y, eta: (
        2 * (np.logaddexp(0, eta) - y * eta),
        2 * (1 / (1 + np.exp(-eta)) - y),
    ),
    "poisson": poisson,
}
# With so wide a δ, bisquare has one optimum on these rows.
KNOBS = {
    "huber": {"threshold": DELTA},
    "bisquare": {"threshold": WIDE_DELTA},
    "quantile": {"quantile": TAU},
}
L1_SHARES = {"lasso": 1.0, "elastic-net": 0.5}
ONLY_SQUARED = {name for name, penalty in PENALTIES.items() if penalty.knob == "size"}


def table(loss):
    rng = np.random.default_rng(5)
    x = np.tile(np.sort(rng.uniform(1, 3, 6)), 6)
    a, b = rng.normal(size=ROWS) * 4 + x, rng.normal(0.1, 0.2, ROWS)
    g = rng.permutation(np.arange(ROWS) % 3)
    eta = 0.8 * np.sin(3 * x) + 0.12 * a + 0.3 * g - 0.3
    y = {
        "logistic": 1.0 * (rng.random(ROWS) < 1 / (1 + np.exp(-eta))),
        "poisson": 1.0 * rng.poisson(np.exp(eta)),
    }.get(loss, eta + 0.7 * rng.standard_t(4, ROWS))
    columns = {"x": x, "a": a, "b": b, "y": y, "w": rng.uniform(0.3, 3, ROWS)}
    return columns | {"g": np.array(list("pqr"))[g], "fold": np.arange(ROWS) // 12}


def roughness_root(knots):
    """R for which ‖R·f‖² is ∫f″² of the natural spline through f (Green and Silverman, 1994)."""
    h = np.diff((knots - knots[0]) / np.ptp(knots))
    second = np.diff(np.diff(np.eye(len(knots)), axis=0) / h[:, None], axis=0)
    band = np.diag((h[1:] + h[:-1]) / 3) + np.diag(h[1:-1] / 6, 1) + np.diag(h[1:-1] / 6, -1)
    return np.linalg.solve(np.linalg.cholesky(band), second)


@dataclass
class Objective:
    """Σ w·loss(y, X·β) + l1·|β| + ‖root·β‖². The weights of held-out rows are 0."""

    loss: str
    X: np.ndarray
    y: np.ndarray
    w: np.ndarray
    l1: np.ndarray
    root: np.ndarray
    lowest: np.ndarray

    def __call__(self, beta):
        total = self.w @ EACH[self.loss](self.y, self.X @ beta)[0]
        return total + self.l1 @ np.abs(beta) + np.sum((self.root @ beta) ** 2)

    def solve(self):
        """β is split in two positive parts, and so are a quantile's residuals."""
        used = self.w > 0
        X, y, w, p = self.X[used], self.y[used], self.w[used], self.X.shape[1]
        costs = np.tile(self.l1, 2)
        constraints = []
        if is_linear := self.loss == "quantile":
            costs = np.concatenate([costs, 2 * TAU * w, 2 * (1 - TAU) * w])
            A = np.hstack([X, -X, np.eye(len(y)), -np.eye(len(y))])
            constraints = [{"type": "eq", "fun": lambda v: A @ v - y, "jac": lambda v: A}]

        def value_and_slope(v):
            beta = v[:p] - v[p : 2 * p]
            value = costs @ v + np.sum((self.root @ beta) ** 2)
            slope = 2 * self.root.T @ (self.root @ beta)
            if not is_linear:
                each, slopes = EACH[self.loss](y, X @ beta)
                value, slope = value + w @ each, slope + (w * slopes) @ X
            whole = costs + np.concatenate([slope, -slope, np.zeros(len(v) - 2 * p)])
            return value / 50, whole / 50

        bounds = [(0, None)] * len(costs)
        bounds[p : 2 * p] = [(0, None if low else 0) for low in self.lowest]
        settings = {"bounds": bounds, "constraints": constraints}
        settings["options"] = {"ftol": 1e-16, "maxiter": 500}
        v = minimize(value_and_slope, 0 * costs, jac=True, method="SLSQP", **settings).x
        beta = v[:p] - v[p : 2 * p]
        return np.where(np.abs(beta) < 1e-9, 0.0, beta)


def pose(loss, data, options, training):
    """Return the objective on these rows, and the SD by which each coefficient was multiplied."""
    penalty, lam = options.get("penalty"), options.get("lam", 0.0)
    w = (data["w"] if "weights" in options else np.ones(ROWS)) * training
    if penalty == "smooth":
        knots = np.unique(data["x"])
        X, root = 1.0 * (data["x"][:, None] == knots), np.sqrt(lam) * roughness_root(knots)
        return Objective(loss, X, data["y"], w, np.zeros(6), root, np.full(6, -np.inf)), None
    has_intercept = options.get("intercept", True)
    levels = "pqr" if penalty == "pooling" else "qr" if "by" in options else ""
    X = np.column_stack([data["x"], data["a"], data["b"], *(data["g"] == g for g in levels)])
    X = X - has_intercept * np.average(X, axis=0, weights=w)
    scale = np.sqrt(np.average(X**2, axis=0, weights=w))
    penalized = np.arange(len(scale)) >= len(options.get("unpenalized", ()))
    if penalty == "pooling":
        penalized[:3], scale[3:] = False, 1.0
    if not options.get("standardize", True):
        scale[:] = 1.0
    X, penalized = X / scale, 1.0 * penalized
    if has_intercept:
        X, penalized = np.column_stack([X, np.ones(ROWS)]), np.append(penalized, 0.0)
    share = L1_SHARES.get(penalty, 0.0)
    l1, root = lam * share * penalized, np.diag(np.sqrt(lam * (1 - share) * penalized))
    lowest = np.where(penalized * (penalty == "non-negative"), 0.0, -np.inf)
    return Objective(loss, X, data["y"], w, l1, root, lowest), scale


def reference(loss, data, options, training):
    objective, scale = pose(loss, data, options, training)
    beta = objective.solve()
    if options.get("refit"):
        X = objective.X * ((beta != 0) | (objective.l1 == 0))
        objective = replace(objective, X=X, l1=0 * objective.l1, root=0 * objective.root)
        beta = objective.solve()
    return objective, beta, scale


def fit(loss, data, **options):
    inputs = ["x"] if options.get("penalty") == "smooth" else ["x", "a", "b"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", regviz.RegvizWarning)
        return regviz.fit(data, "y", inputs, loss=loss, **KNOBS.get(loss, {}), **options)


GROUPS = {"by": "g", "curves": "parallel"}
CASES = {
    "none": {},
    "none, weights, groups": {"weights": "w", **GROUPS},
    "none, no intercept": {"intercept": False},
    "ridge": {"penalty": "ridge", "lam": 4.0},
    "ridge, weights, exempt": {
        "penalty": "ridge",
        "lam": 4.0,
        "weights": "w",
        "unpenalized": ["x"],
    },
    "ridge, as it is": {"penalty": "ridge", "lam": 4.0, "intercept": False, "standardize": False},
    "lasso, groups": {"penalty": "lasso", "lam": 5.0, **GROUPS},
    "lasso, weights, exempt": {
        "penalty": "lasso",
        "lam": 7.0,
        "weights": "w",
        "unpenalized": ["x"],
    },
    "lasso, no intercept": {"penalty": "lasso", "lam": 5.0, "intercept": False},
    "lasso, refit": {"penalty": "lasso", "lam": 9.0, "refit": True, "weights": "w"},
    "elastic net, weights": {"penalty": "elastic-net", "lam": 8.0, "weights": "w"},
    "smooth, weights": {"penalty": "smooth", "lam": 0.01, "weights": "w"},
    "pooling, weights": {"penalty": "pooling", "lam": 3.0, "weights": "w", **GROUPS},
    "added from outside": {"penalty": "non-negative", "lam": 4.0},
}


def is_refused(loss, penalty):
    if loss == "bisquare" and penalty in (*L1_SHARES, "non-negative"):
        return True
    return loss == "quantile" and penalty == "non-negative"


def test_every_loss_and_penalty_is_covered():
    assert set(LOSSES) <= set(EACH)
    assert set(PENALTIES) <= {case.get("penalty", "none") for case in CASES.values()} | ONLY_SQUARED


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_fit_and_its_validation_agree_with_scipy(loss, case, monkeypatch):
    monkeypatch.setitem(PENALTIES, "non-negative", NonNegativeRidge)
    data, options = table(loss), CASES[case]
    try:
        ours = fit(loss, data, folds="fold", **options)
    except regviz.RegvizError:
        assert is_refused(loss, options.get("penalty"))
        return
    objective, beta, scale = reference(loss, data, options, np.ones(ROWS))
    assert ours.optimal
    assert ours.objective == pytest.approx(objective(beta), rel=1e-9)
    np.testing.assert_allclose(ours._fit.fitted, objective.X @ beta, atol=2e-5)
    if scale is not None:
        np.testing.assert_allclose(ours.coefficients[:3] * scale[:3], beta[:3], atol=1e-5)
        assert ((ours.coefficients[:3] == 0) == (beta[:3] == 0)).all()
    held_out = 0.0
    for fold in range(3):
        without, beta, _ = reference(loss, data, options, data["fold"] != fold)
        held_out += (objective.w - without.w) @ EACH[loss](data["y"], without.X @ beta)[0]
    assert cv_loss(ours) == pytest.approx(held_out / objective.w.sum(), rel=1e-5)


def cv_loss(result):
    return result.cv_loss


@pytest.mark.parametrize("penalty", sorted(ONLY_SQUARED))
@pytest.mark.parametrize("loss", sorted(set(LOSSES) - {"squared"}))
def test_a_size_goes_with_squared_error_only(loss, penalty):
    with pytest.raises(regviz.RegvizError, match="squared error only"):
        fit(loss, table(loss), penalty=penalty, size=1)


@pytest.mark.parametrize("loss", ["huber", "logistic"])
def test_leave_one_out_refits_each_row(loss):
    data, options, total = table(loss), CASES["ridge"], 0.0
    for row in range(ROWS):
        without, beta, _ = reference(loss, data, options, np.arange(ROWS) != row)
        total += EACH[loss](data["y"], without.X @ beta)[0][row]
    assert cv_loss(fit(loss, data, cv="loo", **options)) == pytest.approx(total / ROWS, rel=1e-6)


@pytest.mark.parametrize("part", ["slopes", "intercept"])
@pytest.mark.parametrize("case", ["none", "ridge", "lasso, groups", "smooth, weights"])
@pytest.mark.parametrize("loss", ["huber", "logistic", "poisson"])
def test_a_fit_that_is_a_little_off_is_not_optimal(loss, case, part):
    model = fit(loss, table(loss), **CASES[case])._fit
    path, best = model.path, model.path.optimum(model.lam)
    assert isinstance(path, Path) and path.is_optimal(model.lam)
    if part == "slopes":
        off = replace(best.fit, scaled=best.fit.scaled * 1.00001, stable=best.fit.stable * 1.00001)
    else:
        off = replace(best.fit, shift=best.fit.shift + 1e-6)
    path._optima[model.lam] = best._replace(fit=off)
    assert not path.is_optimal(model.lam)


@pytest.mark.parametrize("penalty", ["ridge", "smooth"])
@pytest.mark.parametrize("loss", ["huber", "logistic", "poisson"])
def test_degrees_of_freedom_can_be_asked_for(loss, penalty):
    data = table(loss)
    assert fit(loss, data, penalty=penalty, df=2.2).df == pytest.approx(2.2, abs=1e-6)
    with pytest.raises(regviz.RegvizError, match="degrees of freedom must be"):
        fit(loss, data, penalty=penalty, df=40)


@pytest.mark.parametrize("case", ["none", "ridge", "lasso, groups"])
def test_a_target_far_from_zero_gives_the_same_slopes(case):
    data = table("huber")
    near, far = (fit("huber", data | {"y": data["y"] + c}, **CASES[case]) for c in (0, 1e8))
    assert far.optimal
    np.testing.assert_allclose(far.coefficients, near.coefficients, atol=1e-6)
