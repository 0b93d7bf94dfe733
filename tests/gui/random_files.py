"""Small files for the random user, so that every kind of model has data that suit it."""

import numpy as np


def write_files(folder, seed):
    """Write the files, and return their paths. Their numbers and sizes depend on the seed."""
    rng, paths = np.random.default_rng(seed), []
    for make in (_yes_no, _trials, _counts, _doses, _subjects, _outliers, _replicates, _few):
        columns = make(rng, int(rng.integers(24, 90)))
        rows = (",".join(map(_cell, row)) for row in zip(*columns.values(), strict=True))
        paths.append(folder / f"{make.__name__[1:]}.csv")
        paths[-1].write_text("\n".join([",".join(columns), *rows]) + "\n")
    days = (f"2020-{t % 12 + 1:02}-{t // 12 + 1:02};{'ab'[t % 2]};{t};" for t in range(30))
    lines = (f"{day}{t * t % 17 - 1},5\n" for t, day in enumerate(days))
    either_way = (f"{t % 12 + 1:02}/{t // 12 + 3:02}/2024,{t * 7 % 11 + t}\n" for t in range(30))
    totals = (f"s{t},{t % 7 + 1},{-999 if t % 9 == 4 else t * 3 % 10}\n" for t in range(20))
    for name, content in {
        "days.csv": ("day;g;t;v\n" + "".join(lines)).encode(),
        "either_way.csv": ("date,y\n" + "".join(either_way)).encode(),
        "totals.csv": ("shop,ads,sales\n" + "".join(totals) + "Total,77,81\n").encode(),
        "bad.csv": bytes(range(256)),
    }.items():
        paths.append(folder / name)
        paths[-1].write_bytes(content)
    return paths


def _cell(value):
    return value if isinstance(value, str) else "" if np.isnan(value) else f"{value:.5g}"


def _chance(log_odds):
    return 1 / (1 + np.exp(-log_odds))


def _with_gaps(rng, values):
    return np.where(rng.random(len(values)) < 0.12, np.nan, values)


def _yes_no(rng, n):
    age, ward = rng.uniform(20, 80, n), rng.choice(["east", "north", "west"], n)
    is_ill = rng.random(n) < _chance((age - 50) / 10 + (ward == "west"))
    return {
        "age": age,
        "ward": ward,
        "weight": _with_gaps(rng, rng.normal(70, 9, n)),
        "retired": (age > 65) * 1.0,
        "ill": np.where(is_ill, "yes", "no"),
    }


def _trials(rng, n):
    dose, tested = rng.choice([0.5, 1, 2, 4, 8], n), rng.integers(5, 30, n)
    dead = rng.binomial(tested, _chance(np.log(dose / 2) * 2))
    return {"dose": dose, "sex": rng.choice(["f", "m"], n), "trials": tested, "dead": dead}


def _counts(rng, n):
    traffic, years = rng.uniform(0, 3, n), rng.integers(1, 9, n)
    return {
        "traffic": traffic,
        "road": rng.choice(["city", "rural", "motorway"], n),
        "lanes": rng.integers(1, 4, n),
        "exposure": years,
        "count": rng.poisson(years * np.exp(traffic - 1.5)),
    }


def _doses(rng, n):
    dose, drug = np.resize([0.1, 0.3, 1, 3, 10, 30, 100], n), np.arange(n) * 3 // n
    response = 5 + 90 * _chance(np.log(dose) - drug) + rng.normal(0, 3, n)
    return {
        "dose": dose,
        "drug": np.array(list("ABC"))[drug],
        "sd": rng.uniform(2, 4, n),
        "response": response,
    }


def _subjects(rng, n):
    subject, day = np.divmod(np.arange(n + 12), 5)
    reaction = 250 + 10 * day + rng.normal(0, 25, n)[subject] + rng.normal(0, 9, len(day))
    return {
        "subject": [f"p{s}" for s in subject],
        "arm": np.where(subject % 2, "treated", "control"),
        "day": day,
        "reaction": reaction,
    }


def _outliers(rng, n):
    t = np.sort(rng.uniform(0, 10, n))
    level = 2 + 8 * np.exp(-t / 3) + rng.normal(0, 0.2, n) + 9 * (rng.random(n) < 0.1)
    return {"t": t, "heat": _with_gaps(rng, rng.normal(20, 2, n)), "level": level}


def _replicates(rng, n):
    dose = np.arange(1.0, n // 3)
    curve = 10 * dose / (4 + dose)
    return {"dose": dose} | {f"Y{k}": curve + rng.normal(0, 0.3, len(dose)) for k in (1, 2, 3)}


def _few(rng, n):
    """These have a constant column, a column that repeats another, and a group of one row."""
    x = np.arange(7.0)
    return {"x": x, "twice": 2 * x, "same": x * 0 + 3, "kind": list("aaabbbc"), "y": x % 3 + x}
