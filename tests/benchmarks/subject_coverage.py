"""How often 95% intervals hold the truth when rows repeat subjects, in seeded simulations.

python -m tests.benchmarks.subject_coverage [REPEATS]

Each subject has an offset and a slope of its own, and is measured on eight days.
"""

import sys

import numpy as np

from regviz.analysis.assumptions.subjects import shared_errors
from regviz.analysis.estimates import f_tests, inference
from regviz.analysis.notes import fit_notes
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings
from regviz.workflow.request import Answer, request

DAYS = 8


def panel(rng, subjects, traits=3, shape=lambda day: day / 2, slopes=0.3, between=1.5):
    """The traits z0, z1, … belong to the subjects, and have no effect."""
    who, day = np.repeat(np.arange(subjects), DAYS), np.tile(np.arange(DAYS) * 1.0, subjects)
    offset, slope = rng.standard_normal((2, subjects))
    y = shape(day) + between * offset[who] + slopes * slope[who] * day
    columns = {f"z{j}": rng.standard_normal(subjects)[who] for j in range(traits)}
    return {"subject": who + 1.0, "day": day, **columns, "y": y + rng.standard_normal(len(y))}


def answer(columns, **options):
    workspace, base = Workspace(), Settings(Data(as_table(columns), ""))
    return Answer(request(base, {"y": "y", **options}, workspace), workspace)


def slope_and_tests(rng, subjects, traits=3, **options):
    fit = answer(panel(rng, subjects, traits), **options).fit
    tests = inference.coefficient_tests(fit, refined=False)
    return {
        "slope covered": tests.low[1] < 0.5 < tests.high[1],
        "true null rejected by t": tests.p[2] < 0.05,
        "by F": f_tests.leaving_out(fit, range(1, 1 + traits)).p < 0.05,
    }


def bands(rng, subjects, shape, **options):
    fit = answer(panel(rng, subjects, 0, shape), x="day", **options).fit
    new = panel(rng, 20, 0, shape)
    new["subject"] += subjects
    intervals, truth = predict(fit, as_table(new), intervals=True).intervals, shape(new["day"])
    (a, b), (c, d) = intervals.confidence, intervals.prediction
    shares = {"new subject covered": np.mean((c < new["y"]) & (new["y"] < d))}
    if shared := shared_errors(fit):
        margin = shared.distribution.quantile(0.975) * shared.errors[1]
        return shares | {"slope covered": abs(fit.original[1] - 0.5) < margin}
    return shares | {"curve covered": np.mean((a < truth) & (truth < b))}


def lasso(rng, **options):
    chosen = answer(panel(rng, 20, 40, between=4), penalty="lasso", **options)
    new = panel(rng, 200, 40, between=4)
    error = np.mean((predict(chosen.fit, as_table(new)).values - new["y"]) ** 2)
    return {"true error": error, "cross-validated error": chosen.cv_error}


def two_decays(rng, **options):
    columns = panel(rng, 20, 0, decay) | {"arm": np.repeat(["a", "b"], 10 * DAYS).tolist()}
    fit = answer(columns, x="day", by="arm", model="decay", **options).fit
    return {"true null rejected by F": f_tests.group_test(fit).p < 0.05}


def clean(rng):
    columns = panel(rng, 12, 0, slopes=0, between=0)
    notes = fit_notes(answer(columns, subject="none").fit)
    return {"warned": any("Make that column the subject" in note for note in notes)}


def line(day):
    return day / 2


def decay(day):
    return 20 * np.exp(-day / 2)


POOLED = {"by": "subject", "penalty": "pooling"}
CASES = {
    "20 subjects, taken as independent": lambda rng: slope_and_tests(rng, 20, subject="none"),
    "20 subjects": lambda rng: slope_and_tests(rng, 20),
    "20 subjects, 8 traits": lambda rng: slope_and_tests(rng, 20, 8),
    "6 subjects, 2 traits": lambda rng: slope_and_tests(rng, 6, 2),
    "line": lambda rng: bands(rng, 15, line),
    "decay": lambda rng: bands(rng, 15, decay, model="decay"),
    "two equal decays": two_decays,
    "two equal decays of one rate": lambda rng: two_decays(rng, share="k"),
    "ridge": lambda rng: bands(rng, 15, line, penalty="ridge"),
    "smooth": lambda rng: bands(rng, 15, decay, penalty="smooth"),
    "pooled lines": lambda rng: bands(rng, 15, line, **POOLED),
    "pooled offsets": lambda rng: bands(rng, 15, line, curves="parallel", **POOLED),
    "lasso, taken as independent": lambda rng: lasso(rng, subject="none"),
    "lasso": lasso,
    "independent rows": clean,
}


def simulate(name, repeats):
    results = [CASES[name](np.random.default_rng(seed)) for seed in range(repeats)]
    return {key: float(np.mean([result[key] for result in results])) for key in results[0]}


if __name__ == "__main__":
    for name in CASES:
        means = simulate(name, int(sys.argv[1]) if sys.argv[1:] else 400)
        print(
            f"{name}: {', '.join(f'{key} {mean:.3f}' for key, mean in means.items())}", flush=True
        )
