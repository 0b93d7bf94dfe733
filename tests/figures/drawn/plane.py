"""What the pictures of two coefficients have in common."""

import numpy as np

from tests.figures.drawn.plots import (
    Area,
    Line,
    Points,
    marks,
    pieces,
    same,
    xy,
)
from tests.reference.solvers import penalized

PAIR = {"term": "b", "second_term": "a"}
PAIRED = [1, 0]


def two_terms(model):
    return model.fit.Z[:, PAIRED], model.fit.y


def solved(model, A, y):
    """The model's penalty on some columns alone."""
    lam, share = np.array([model.lam]), model.l1_share
    return penalized(A, y, lam * share, lam * (1 - share))[0]


def cost(model, beta):
    share = model.l1_share
    return model.lam * (share * np.abs(beta) + (1 - share) * beta**2).sum(axis=-1)


def points_of(figure, kind, ink=None, label=""):
    return np.column_stack(xy(figure, kind, ink, label))


def surrounds(points, centre):
    angles = np.unwrap(np.arctan2(*(points - centre).T))
    same(abs(angles[-1] - angles[0]), 2 * np.pi)


def shows_the_plane(figure, model):
    A, y = two_terms(model)
    solution = solved(model, A, y)
    centre = np.linalg.lstsq(A, y)[0]

    def rss(points):
        return np.sum((y - points @ A.T) ** 2, axis=-1)

    same(points_of(figure, Points, "fit"), [solution])
    same(points_of(figure, Points, "truth"), [centre])
    rings, touching = marks(figure, Line, "train")
    same(rss(np.column_stack([touching.x, touching.y])), rss(solution))
    for ring in map(np.column_stack, pieces(rings.x, rings.y)):
        same(rss(ring), rss(ring[0]))
        surrounds(ring, centre)
    if model.lam:
        region = points_of(figure, Area)
        same(cost(model, region), cost(model, solution))
        surrounds(region, 0)
