"""No penalty. Least squares is ridge at λ = 0, and is drawn as that end of its path."""

from regviz.model.penalties.ridge import Ridge


class NoPenalty(Ridge):
    title, short = "Least squares", "None"
    idea = "The smallest squared error, however large the coefficients."
    knob, drawn_as, prior = None, "ridge", None
    options, quick = (), False
