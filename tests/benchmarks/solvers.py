"""Time the solvers beside scikit-learn, glmnet and leaps.

python -m tests.benchmarks.solvers [lasso] [seeds] [elastic-net] [subset] [slider] [cancel]
"""

import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import cycle
from operator import itemgetter
from typing import TypeVar

import numpy as np
from sklearn import linear_model  # type: ignore[import-untyped]

from regviz.base.arrays import Floats
from regviz.base.tasks import Cancelled, Task
from regviz.base.threads import wait_for_all
from regviz.solvers import loading
from regviz.solvers.elastic_net.path import ElasticNetSolver, elastic_net_path
from regviz.solvers.lasso.path import lasso_path
from regviz.solvers.optimality import check_optimality
from regviz.solvers.subset.search import Subsets, best_subsets
from tests.benchmarks import r_peers, workloads
from tests.benchmarks.jobs import again_on_one_core, correlated
from tests.benchmarks.workloads import Workload

T = TypeVar("T")
MIX = 0.5


def best_time(call: Callable[[], T], seconds: float = 1.0) -> tuple[float, T]:
    """The quickest of as many calls as fit in `seconds`, and of three unless they are slow."""
    times: list[float] = []
    while sum(times) < seconds or (len(times) < 3 and sum(times) < 3 * seconds):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    _row(*columns)
    print("|---" * len(columns) + "|")


def _ms(seconds: float) -> str:
    return f"{1e3 * seconds:.3g}" if seconds < 0.1 else f"{1e3 * seconds:.0f}"


def _exact(work: Workload, lams: Floats, mix: float) -> Floats:
    if mix == 1:
        return lasso_path(work.A, work.y, lams[-1]).at(lams)
    return elastic_net_path(work.A, work.y, mix, lams)


def _descent(work: Workload, lams: Floats) -> Floats:
    return np.asarray(linear_model.lasso_path(work.A, work.y, alphas=lams / (2 * len(work.y)))[1].T)


def _lars(work: Workload, lams: Floats) -> Floats:
    n, p = work.A.shape
    alphas, _, path = linear_model.lars_path(
        work.A,
        work.y,
        Gram="auto" if n > p else None,
        method="lasso",
        alpha_min=lams[-1] / (2 * n),
        max_iter=100_000,
    )
    place = np.interp(-lams / (2 * n), -alphas, np.arange(len(alphas)))
    above, share = place.astype(int), place[:, None] % 1
    below = np.minimum(above + 1, len(alphas) - 1)
    return np.asarray((1 - share) * path.T[above] + share * path.T[below])


def _compare(name: str, mix: float, peers: dict[str, Callable[[Workload, Floats], Floats]]) -> None:
    work = workloads.LASSO[name]()
    lams = work.lams(mix)
    runs = {
        "regviz": partial(best_time, partial(_exact, work, lams, mix), 0.5),
        "glmnet": partial(r_peers.glmnet, work.A, work.y, lams, mix),
    } | {peer: partial(best_time, partial(call, work, lams), 0.5) for peer, call in peers.items()}
    results = {solver: run() for solver, run in runs.items()}
    # Taking turns, so that a busy spell on the machine cannot fall on one solver alone.
    for solver in 3 * list(runs):
        if results[solver][0] < 1:
            results[solver] = min(results[solver], runs[solver](), key=lambda result: result[0])

    def objective(B: Floats) -> Floats:
        rss = np.array([((work.y - work.A @ beta) ** 2).sum() for beta in B])
        return np.asarray(rss + lams[: len(B)] * (mix * np.abs(B) + (1 - mix) * B**2).sum(axis=1))

    ours, exact = results["regviz"]
    for lam, beta in zip(lams, exact, strict=True):
        if not check_optimality(work.A, work.y, beta, lam * mix, lam * (1 - mix)).passed:
            sys.exit(f"regviz is not optimal on {name} at λ = {lam}.")
    objectives = {solver: objective(B) for solver, (_, B) in results.items()}
    least = objectives["regviz"].copy()
    for values in objectives.values():
        least[: len(values)] = np.minimum(least[: len(values)], values)
    for solver, (seconds, B) in results.items():
        excess = (objectives[solver] / least[: len(B)] - 1).max()
        # The first λ is itself a knot, where either support is right.
        wrong = ((B != 0) != (exact[: len(B)] != 0))[1:].any(axis=1).sum()
        unreached = f" ({len(lams) - len(B)} not reached)" if len(B) < len(lams) else ""
        _row(
            name,
            solver,
            _ms(seconds),
            f"{seconds / ours:.1f}",
            f"{excess:.0e}",
            f"{wrong}{unreached}",
        )


_PATH_COLUMNS = ("workload", "solver", "ms", "× regviz", "excess objective", "wrong supports of 99")


def lasso() -> None:
    _heading("Lasso path", *_PATH_COLUMNS)
    for name in workloads.LASSO:
        _compare(name, 1.0, {"lars_path": _lars, "lasso_path": _descent})


def seeds() -> None:
    """The wide path, whose time depends most on the data."""
    times = []
    for seed in range(6):
        work = workloads.standardised(*correlated(200, 5000, seed), 1e-2)
        ours = partial(best_time, partial(_exact, work, work.lams(), 1.0), 0.5)
        theirs = partial(r_peers.glmnet, work.A, work.y, work.lams(), 1.0)
        times.append(np.min([(ours()[0], theirs()[0]) for _ in range(3)], axis=0))
    _heading("Wide lasso path, seeds 0 to 5", "seed", "regviz ms", "glmnet ms", "× regviz")
    for name, (own, peer) in (
        ("median", np.median(times, axis=0)),
        ("slowest", max(times, key=itemgetter(0))),
    ):
        _row(name, _ms(own), _ms(peer), f"{peer / own:.1f}")


def elastic_net() -> None:
    _heading("Elastic-net path", *_PATH_COLUMNS)
    for name in workloads.LASSO:
        _compare(name, MIX, {})


def _first_subsets(work: Workload) -> Subsets:
    return next(best_subsets(work.A, work.y, 30, 0))


def _last_subsets(work: Workload, size: int, seconds: float) -> Subsets:
    *_, last = best_subsets(work.A, work.y, size, seconds)
    return last


def subset() -> None:
    columns = ("workload", "first answer ms", "proof ms", "leaps ms", "× regviz", "its excess RSS")
    _heading("Best subset", *columns)
    for name, make in workloads.SUBSET.items():
        work = make()
        first, _ = best_time(partial(_first_subsets, work), 0.1)
        ours, found = best_time(partial(_last_subsets, work, 30, 0))
        theirs, rss = r_peers.leaps(work.A, work.y)
        excess = max(rss / found.rss[1:] - 1, key=abs)
        _row(name, _ms(first), _ms(ours), _ms(theirs), f"{theirs / ours:.1f}", f"{excess:.0e}")


def slider() -> None:
    _heading("One step of λ", "workload", "lasso µs", "elastic net µs", "optimality check µs")
    for name in ("sparse", "poly", "rbf", "medium", "wide"):
        work = workloads.LASSO[name]()
        R = np.asarray(np.linalg.qr(np.column_stack([work.A, work.y]), mode="r"))
        A, y, lams = np.asfortranarray(R[:, :-1]), R[:, -1].copy(), work.lams()
        path = lasso_path(A, y, lams[-1])
        solver, there_and_back = (
            ElasticNetSolver(A, y, MIX),
            cycle(lams[[*range(45, 55), *range(55, 45, -1)], None]),
        )
        calls: list[Callable[[], object]] = [
            partial(path.at, lams[50:51]),
            lambda s=solver, steps=there_and_back: [s.solve(next(steps)) for _ in range(20)],
            partial(check_optimality, A, y, path.at(lams[50:51])[0], lams[50], 0.0),
        ]
        seconds = [best_time(call, 0.2)[0] for call in calls] / np.array([1, 20, 1])
        _row(name, *(f"{1e6 * each:.0f}" for each in seconds))


def _time_to_stop(solve: Callable[[], object], delay: float) -> float | None:
    """Seconds from the request until the solve gives up, or None if it had finished by then."""
    task = Task()

    def run() -> None:
        with task.running(), suppress(Cancelled):
            solve()

    worker = threading.Thread(target=run)
    # From when the request was due, so that a solve which holds the GIL is charged for it.
    due = time.perf_counter() + delay
    worker.start()
    worker.join(delay)
    running = worker.is_alive()
    task.cancel()
    worker.join()
    taken = time.perf_counter() - due
    wait_for_all()
    return taken if running else None


def cancel() -> None:
    _heading("Cancellation", "solve", "trials", "slowest stop ms")
    for n, p in ((1000, 20_000), (3000, 2000), (100_000, 500)):
        work = workloads.correlated(n, p, 1e-4)
        solves: dict[str, Callable[[], object]] = {
            "lasso": partial(lasso_path, work.A, work.y),
            "elastic net": partial(elastic_net_path, work.A, work.y, 0.01, work.lams(0.01)[50:]),
            "subset": partial(_last_subsets, work, 30, 60),
        }
        for name, solve in solves.items():
            trials = [_time_to_stop(solve, delay) for delay in (0.01, 0.05, 0.15, 0.4, 0.9, 2.0)]
            stops = [seconds for seconds in trials if seconds is not None]
            _row(f"{name}, {n:,}×{p:,}", len(stops), _ms(max(stops)))


PARTS = {
    "lasso": lasso,
    "seeds": seeds,
    "elastic-net": elastic_net,
    "subset": subset,
    "slider": slider,
    "cancel": cancel,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    # The peers warn when they fail to converge, which the table shows anyway.
    warnings.filterwarnings("ignore", module="sklearn")
    loading.warm()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
    again_on_one_core()
