"""What the solvers, and the check of their answers, agree to count as rounding."""

EPSILON = 2.0**-52

DEPENDENT = 1e-13
"""A column is dependent when others span all but this fraction of it."""

DOUBT = 4 * EPSILON
"""The rounding in a subset's residual norm, for each unit of Σ|β| on columns of length 1."""

MARGIN = DEPENDENT
"""Subsets whose scores are closer than this tie, and the smaller one wins."""
