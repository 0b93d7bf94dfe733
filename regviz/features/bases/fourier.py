"""Sines and cosines of 2πk·x/period, for k from 1 to the number of harmonics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns, Cycle
from regviz.features.notation import Expression, K, Notation, ScriptNotation, U
from regviz.features.spec import Features, Span

_WAVES = ("sin", "cos")


@dataclass(frozen=True)
class Fourier(Block):
    span: Span
    harmonics: int
    period: float

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(
            f"{wave}{k + 1}({self.span.name})" for k in range(self.harmonics) for wave in _WAVES
        )

    @property
    def cycles(self) -> tuple[Cycle, ...]:
        return (Cycle(self.span, self.period, self.harmonics),)

    def evaluate(self, columns: Columns) -> Floats:
        turns = np.arange(1, self.harmonics + 1)[:, None] * (columns[self.span.name] / self.period)
        angle = 2 * np.pi * (turns - np.rint(turns))
        waves = np.stack([np.sin(angle), np.cos(angle)], axis=1)
        # A wave sampled only at its zeros (harmonic 6 of monthly data) must be zero, or else
        # standardising would blow its rounding error up into a term.
        rounding = 4 * np.pi * np.finfo(float).eps * np.abs(turns)
        waves[np.abs(waves) <= rounding[:, None]] = 0.0
        return waves.reshape(2 * self.harmonics, -1)

    def expression(self, to: Notation, index: int) -> Expression:
        harmonic, wave = index // 2 + 1, _WAVES[index % 2]
        angle = to.multiply(to.number(2 * harmonic), to.pi(), to.column(self.span.name))
        return to.call(wave, to.shifted(angle, 0, self.period))

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.assign(U, to.shifted(to.column(self.span.name), 0, self.period))
        angle = to.multiply(to.number(2), to.pi(), K, U)
        waves = [to.call(wave, angle).text for wave in _WAVES]
        yield to.append_each(K.text, range(1, self.harmonics + 1), waves)


def count(features: Features, inputs: int) -> int:
    return 2 * inputs * features.count


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    return [
        Fourier(span, features.count, features.period or span.length)
        for span in spans
        if features.count
    ]
