"""Genomes as one long string of bits, most significant first, packed into 64-bit words."""

import numpy as np
from numpy.typing import NDArray

from sutra.arrays import Floats, Integers
from sutra.search.engine import Axis

type Words = NDArray[np.uint64]  # the last axis runs along a genome
_WORD = 64


class Encoding:
    """No gene straddles two words, so a word may end in unused bits."""

    def __init__(self, axes: list[Axis]) -> None:
        self.axes, self.starts, position = axes, [], 0
        for axis in axes:
            if position % _WORD + axis.bits > _WORD:
                position += -position % _WORD
            self.starts.append(position)
            position += axis.bits
        places = np.concatenate(
            [start + np.arange(x.bits) for start, x in zip(self.starts, axes, strict=True)]
        )
        self.length, self.words = len(places), -(-position // _WORD)
        self._word = places // _WORD
        self._bit = np.uint64(1) << (_WORD - 1 - places % _WORD).astype(np.uint64)

    def cube(self, genomes: Words) -> Floats:
        """A range's first and last values are its bounds; a discrete value is its cell's centre."""
        cube = np.empty((len(self.axes), len(genomes)))
        for u, start, axis in zip(cube, self.starts, self.axes, strict=True):
            word, shift, count = start // _WORD, _WORD - start % _WORD - axis.bits, 1 << axis.bits
            gene = (genomes[:, word].view(np.int64) >> shift) & (count - 1)
            u[:] = (gene + 0.5) * (1 / count) if axis.levels else gene / (count - 1)
        return cube.T

    def after(self, bits: Integers) -> Words:
        """For each of these bits, counted from 0, a mask of all that follow it."""
        own = (self._bit - np.uint64(1))[bits][..., None]
        if self.words == 1:
            return own
        ahead = np.arange(self.words) - self._word[bits][..., None]
        return np.where(ahead == 0, own, np.where(ahead > 0, ~np.uint64(0), np.uint64(0)))

    def flip(self, genomes: Words, rows: Integers, bits: Integers) -> None:
        """In place. A row may be named several times."""
        np.bitwise_xor.at(
            genomes.reshape(-1), rows * self.words + self._word[bits], self._bit[bits]
        )
