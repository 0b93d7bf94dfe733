"""Many brackets narrowed at once, each to the place where a function changes its sign."""

from collections.abc import Callable

import numpy as np

from regviz.base.arrays import Floats, Ints

_TOLERANCE = 2.0**-37
_MOST_STEPS = 100


@np.errstate(all="ignore")
def narrow(
    function: Callable[[Floats, Ints], Floats], a: Floats, b: Floats, fa: Floats, fb: Floats
) -> Floats:
    """Return where the function passes from above 0 to not above 0, or back, between a and b.

    It has the values fa and fb there, and takes places and the number of the bracket of each.
    This is the method of Chandrupatla (1997): it interpolates where the last three values allow
    that, and bisects elsewhere, so it also finds a jump or a pole.
    """
    places, active = np.empty(len(a)), np.arange(len(a))
    tolerance = np.maximum(_TOLERANCE * np.abs(b - a), np.spacing(np.maximum(abs(a), abs(b))))
    share = fa / (fa - fb)
    for _ in range(_MOST_STEPS):
        if not len(active):
            break
        least = np.fmin(tolerance[active] / np.abs(b - a), 0.5)
        x = a + np.clip(np.where(np.isfinite(share), share, 0.5), least, 1 - least) * (b - a)
        fx = function(x, active)
        # The newest place becomes a, the other end is b, and c is the place that was dropped.
        stays = (fx > 0) == (fa > 0)
        c, fc = np.where(stays, a, b), np.where(stays, fa, fb)
        a, fa, b, fb = x, fx, np.where(stays, b, a), np.where(stays, fb, fa)
        places[active] = np.where(np.abs(fb) < np.abs(fa), b, a)
        xi, phi = (a - b) / (c - b), (fa - fb) / (fc - fb)
        share = fa / (fb - fa) * fc / (fb - fc)
        share += (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        share = np.where((phi**2 < xi) & ((1 - phi) ** 2 < 1 - xi), share, 0.5)
        is_wide = np.abs(b - a) > 2 * tolerance[active]
        active, a, b, fa, fb, share = (v[is_wide] for v in (active, a, b, fa, fb, share))
    return places
