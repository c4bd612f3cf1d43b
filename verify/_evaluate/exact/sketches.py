"""A term of one variable as floats, for plots."""

from dataclasses import dataclass
from fractions import Fraction
from math import nan

from verify._core.evidence import Value
from verify._core.terms import Term
from verify._evaluate.exact import constants, ring
from verify._evaluate.exact.algebraic import Real
from verify._evaluate.exact.profiles import Profile
from verify._evaluate.exact.setting import Setting


@dataclass(frozen=True)
class Sketch:
    """The term is smooth between the break points, which include the span's ends. A height that is
    not finite is `nan`."""

    setting: Setting
    term: Term
    variable: str
    profile: Profile

    @property
    def breaks(self) -> tuple[Value, ...]:
        return tuple(constants.enclosed(self.setting.start().space, k) for k in self.profile.knots)

    def height(self, x: Fraction) -> float:
        return self._at(ring.rational(x))

    def at_break(self, index: int) -> float:
        return self._at(self.profile.knots[index])

    def _at(self, point: Real) -> float:
        run, profile = self.setting.start(), self.profile
        index, between = divmod(run.space.locate(point, profile.knots, profile.near), 2)
        if between:
            value = profile.at(run.space, index, point)
        else:
            value = (
                profile.points[index]
                if profile.points
                else run.value(self.term, {self.variable: point})
            )
        return nan if isinstance(value, float) else constants.roughly(run.space, value)
