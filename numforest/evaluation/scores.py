"""A corpus score that keeps its counts for each pair, so that it can be resampled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000

Figures = dict[str, np.ndarray]


@dataclass(frozen=True)
class Score:
    """`counts` has a row for each pair. `combine` takes the columns' sums and gives the main figure first."""

    counts: np.ndarray
    combine: Callable[..., Figures]

    @property
    def figures(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.combine(*self.counts.sum(axis=0)).items()}

    @property
    def value(self) -> float:
        return next(iter(self.figures.values()))

    def among(self, positions: Sequence[int]) -> "Score":
        """Return the score of some of the pairs."""
        return Score(self.counts[list(positions)], self.combine)

    def interval(self) -> tuple[float, float]:
        """Return the main figure's 95% bootstrap interval over pairs."""
        low, high = np.percentile(self._resampled(), [2.5, 97.5])
        return float(low), float(high)

    def p_value(self, other: "Score") -> float:
        """Return the two-sided paired bootstrap's chance of so large a difference between equal systems."""
        if self.counts.shape != other.counts.shape:
            raise ValueError("a paired test needs both systems' scores on the same pairs")
        observed = self.value - other.value
        shifted = self._resampled() - other._resampled() - observed
        return (int((np.abs(shifted) >= abs(observed)).sum()) + 1) / (RESAMPLES + 1)

    def _resampled(self) -> np.ndarray:
        sums = np.array([times @ self.counts for times in _draws(len(self.counts))])
        return next(iter(self.combine(*sums.T).values()))


def _draws(n_pairs: int) -> Iterator[np.ndarray]:
    """Yield how often each resample draws each pair. The fixed seed is what pairs two systems' resamples."""
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(max(n_pairs, 1), size=n_pairs), minlength=n_pairs)


def tally(rows: ArrayLike, columns: int, combine: Callable[..., Figures]) -> Score:
    """Make a score from each pair's counts."""
    return Score(np.asarray(rows, dtype=np.float64).reshape(-1, columns), combine)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, giving 0 where there is nothing to divide by."""
    return part / np.where(whole == 0, np.inf, whole)


def harmonic_mean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return ratio(2 * a * b, a + b)
