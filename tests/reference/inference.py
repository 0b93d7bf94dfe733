"""Standard errors, tests and intervals of the reference model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from tests.reference import posterior
from tests.reference.model import Model


@dataclass(frozen=True, eq=False)
class Inference:
    """The coefficients are the mean (if there is an intercept), β, and the fitted parameters."""

    model: Model

    def jacobian(self, rows):
        model, fit = self.model, self.model.fit
        Z = fit.scaled(rows)
        gradient = [fit.gradient(rows)] if model.fits_parameters else []
        return np.hstack([np.ones((len(Z), int(model.intercept))), Z, *gradient])

    @cached_property
    def roots(self):
        return np.sqrt(self.model.precisions(self.model.observations))

    @cached_property
    def X(self):
        return self.roots[:, None] * self.jacobian(self.model.observations)

    @cached_property
    def D(self):
        model = self.model
        return np.pad(
            model.D, ((0, 0), (int(model.intercept), model.fits_parameters * len(model.parameters)))
        )

    @cached_property
    def bread(self):
        root = np.linalg.pinv(np.vstack([self.X, np.sqrt(self.model.lam) * self.D]))
        return root @ root.T

    @cached_property
    def noise(self):
        """The variance of a row of precision 1."""
        return 1.0 if self.model.sigma else self.model.fit.rss / self.model.fit.residual_df

    @cached_property
    def noise_df(self):
        if self.model.subject:
            return len(np.unique(self.model.train[self.model.subject])) - 1
        return np.inf if self.model.sigma else self.model.fit.residual_df

    def leverage(self, rows):
        return self.model.precisions(rows) * _diagonal(self.jacobian(rows), self.bread)

    def standardized_residuals(self, rows):
        variance = self.noise / self.model.precisions(rows) * (1 - self.leverage(rows))
        return self.model.fit.residuals(rows) / np.sqrt(variance)

    @cached_property
    def covariance(self):
        """Classical, or from the stated σ, or HC3. For a smooth it is the posterior's at its λ."""
        model, rows = self.model, self.model.observations
        if model.subject:
            return self.by_subject()
        if not (model.robust_errors and model.penalty == "none"):
            return self.noise * self.bread
        held_out = self.roots * model.fit.residuals(rows) / (1 - self.leverage(rows))
        scores = held_out[:, None] * self.X @ self.bread
        return scores.T @ scores

    @cached_property
    def moves(self):
        """Refit the linearised model without each subject."""
        model, rows = self.model, self.model.observations
        A = np.vstack([self.X, np.sqrt(model.lam) * self.D])
        beta = np.pad(
            model.fit.beta, (model.intercept, model.fits_parameters * len(model.parameters))
        )
        left = np.append(self.roots * model.fit.residuals(rows), -A[len(rows) :] @ beta)
        moves = []
        for subject in np.unique(rows[model.subject]):
            kept = np.append(rows[model.subject] != subject, np.ones(len(self.D), bool))
            moves.append(np.linalg.lstsq(A[kept], left[kept])[0])
        return np.array(moves)

    def by_subject(self):
        """A smooth adds its squared bias."""
        model, moves = self.model, self.moves
        bias = self.noise * model.lam * self.bread @ self.D.T @ self.D @ self.bread
        return (1 - 1 / len(moves)) * np.transpose(moves) @ moves + bias

    @property
    def subject_leverage(self):
        hat, who = self.X @ self.bread @ self.X.T, self.model.observations[self.model.subject]
        each = [np.linalg.eigvalsh(hat[np.ix_(who == s, who == s)]) for s in np.unique(who)]
        return max(h for h in np.concatenate(each) if h < 1 - 1e-9)

    @property
    def std_errors(self):
        """Of the intercept and the coefficients in original units."""
        T = self.model.fit.whole[:, 1 - self.model.intercept :]
        return np.sqrt(_diagonal(T, self.covariance[: T.shape[1], : T.shape[1]]))

    @property
    def parameter_errors(self):
        return np.sqrt(np.diag(self.covariance)[-len(self.model.parameters) :])

    def wald_test(self, tested):
        """Return F and p for the hypothesis that the terms of this mask are 0."""
        beta, places = self.model.fit.beta[tested], np.flatnonzero(tested) + self.model.intercept
        h = self.leverage(self.model.observations)
        is_hc3 = self.model.robust_errors and not self.model.subject
        if is_hc3 and len(beta) > 1 and h.max() * np.sqrt(len(beta)) >= 0.05:
            return self.box_test(places, h)
        f = beta @ np.linalg.solve(self.covariance[np.ix_(places, places)], beta) / len(beta)
        if self.model.subject and (len(beta) - 2) * self.subject_leverage > 1 / 6:
            moves = self.moves[:, places]
            shares = _diagonal(moves, np.linalg.inv(moves.T @ moves))
            df = min(round(len(beta) * (len(beta) + 2) / (shares @ shares)) - 2, self.noise_df)
            spare = df + 1 - len(beta)
            return f * spare / df, stats.f.sf(f * spare / df, len(beta), spare)
        if self.model.subject and len(beta) > 1 + (self.noise_df + 1) / 6:
            spare = self.noise_df + 1 - len(beta)
            return f * spare / self.noise_df, stats.f.sf(
                f * spare / self.noise_df, len(beta), spare
            )
        if np.isinf(self.noise_df):
            return f, stats.chi2.sf(f * len(beta), len(beta))
        return f, stats.f.sf(f, len(beta), self.noise_df)

    def box_test(self, places, h):
        """Compare the gain of these columns with what noise of each row's own size would gain."""
        model, rows, smaller = self.model, self.model.observations, np.delete(self.X, places, 1)
        gain = self.X @ np.linalg.pinv(self.X) - smaller @ np.linalg.pinv(smaller)
        y = self.roots * model.target(rows)
        variances = (self.roots * model.fit.residuals(rows)) ** 2 / (1 - h)
        V = gain * variances
        above = np.trace(V) ** 2 / np.trace(V @ V)
        below = 3 * np.trace(V) ** 2 / np.sum(np.diag(V) ** 2 / (1 - h)) - 2
        f = y @ gain @ y / np.trace(V)
        return f, stats.f.sf(f, above, np.clip(below, 1, self.noise_df))

    def over_lambda(self, new):
        y = self.roots * self.model.target(self.model.observations)
        return posterior.over_lambda(self.X, y, self.D, new, bool(self.model.sigma))

    @cached_property
    def is_over_lambda(self):
        """Whether the intervals are those of the posterior over every λ."""
        model = self.model
        if model.subject:
            return False
        if model.penalty == "smooth":
            chances = self.over_lambda(self.X[:1])[-1]
            return chances[model.lam < posterior.LAMS].sum() < 0.02
        return model.penalty == "pooling" or (model.penalty != "none" and not model.parameters)

    def intervals(self, rows, precisions):
        """Return 95% (low, high) for the mean and for a new row, in the units of the fit."""
        model, fitted = self.model, self.model.fit.predict(rows)
        if self.is_over_lambda:
            centre, variance, noise, df, _ = self.over_lambda(self.jacobian(rows))
        else:
            own = self
            if (model.parameters or model.subject) and model.penalty not in ("none", "smooth"):
                own = Inference(model.unpenalized)
            centre, noise, df = own.model.fit.predict(rows), own.noise, own.noise_df
            variance = _diagonal(own.jacobian(rows), own.covariance)
        margins = stats.t.ppf(0.975, df) * np.sqrt([variance, variance + noise / precisions])
        ends = np.minimum(centre - margins, fitted), np.maximum(centre + margins, fitted)
        return np.stack(ends, axis=1)

    def precisions_nearby(self, name, values):
        """For SDs that follow this input so closely that they are interpolated as they are."""
        rows = np.sort(self.model.train, order=name)
        return np.interp(values, rows[name], self.model.precisions(rows) ** -0.5) ** -2.0


def _diagonal(rows, matrix):
    return np.sum(rows @ matrix * rows, axis=1)
