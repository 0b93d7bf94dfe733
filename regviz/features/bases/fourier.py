"""Sines and cosines of 2πk·x/period, for k from 1 to the number of harmonics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Fourier(Block):
    input: str
    harmonics: int
    period: float

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(
            f"{wave}{k + 1}({self.input})" for k in range(self.harmonics) for wave in ("sin", "cos")
        )

    def evaluate(self, columns: Columns) -> Floats:
        turns = np.arange(1, self.harmonics + 1)[:, None] * (columns[self.input] / self.period)
        angle = 2 * np.pi * (turns - np.rint(turns))
        waves = np.stack([np.sin(angle), np.cos(angle)], axis=1)
        # A wave sampled only at its zeros (harmonic 6 of monthly data) must be zero, or else
        # standardising would blow its rounding error up into a term.
        rounding = 4 * np.pi * np.finfo(float).eps * np.abs(turns)
        waves[np.abs(waves) <= rounding[:, None]] = 0.0
        return waves.reshape(2 * self.harmonics, -1)


def count(features: Features, inputs: int) -> int:
    return 2 * inputs * features.count


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    return [
        Fourier(span.name, features.count, features.period or span.length)
        for span in spans
        if features.count
    ]
