"""A share with its sample size and interval, and the test for one that is too lopsided to be chance."""

from math import sqrt

from msgspec import Struct
from scipy.special import bdtr

Z_95 = 1.959963984540054
SIGNIFICANCE = 0.001
"""How often a check may cry wolf on clean data, over all the comparisons that it makes."""


class Share(Struct, frozen=True):
    """`count` of `n`, with its 95% interval (Wilson 1927)."""

    count: int
    n: int
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} of {self.n:,} (95% interval {self.low:.0%} to {self.high:.0%})"

    def is_lopsided(self, margin: float, comparisons: int = 1) -> bool:
        """Whether it is at least `margin` from a half, and a fair coin would not explain it (exact binomial test)."""
        chance = 2 * float(bdtr(min(self.count, self.n - self.count), self.n, 0.5))
        return abs(self.value - 0.5) >= margin and chance * comparisons < SIGNIFICANCE


def share(count: int, n: int) -> Share | None:
    """None where there is nothing to take a share of."""
    if not n:
        return None
    count, n = int(count), int(n)
    centre = (count + Z_95**2 / 2) / (n + Z_95**2)
    reach = Z_95 * sqrt(count * (n - count) / n + Z_95**2 / 4) / (n + Z_95**2)
    return Share(count, n, count / n, max(0.0, centre - reach), min(1.0, centre + reach))
