"""The arithmetic of the extended reals: what `oo`, `-oo` and undefined do in each operation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from math import inf, isnan, nan, prod
from typing import Any, ClassVar, Generic, TypeVar, cast

from verify._core.build import RELATIONS
from verify._core.terms import Relation
from verify._semantics.budget import Unsupported

V = TypeVar("V")


class Arithmetic(ABC, Generic[V]):
    """Operations on values of type `V`, which may depend on variables.

    A subclass supplies the operations on finite values, whose arguments are typed `Any` because
    only it can name their type. Each answer about a sign holds all over the cell at hand: where
    there is no such answer, the subclass divides the cell or gives up.
    """

    not_finite: ClassVar[Any] = float
    """The types of the values that `float` turns into `inf`, `-inf` and `nan`."""
    zero: V
    one: V

    @classmethod
    def from_float(cls, value: float) -> V:
        """The value that stands for `inf`, `-inf` or `nan`."""
        return cast(V, nan if isnan(value) else value)

    @abstractmethod
    def number(self, value: Fraction) -> V: ...

    @abstractmethod
    def rational(self, value: Any) -> Fraction | None:
        """The value as a fraction, if it is evidently a rational constant."""

    @abstractmethod
    def sign(self, value: Any) -> int: ...

    @staticmethod
    @abstractmethod
    def finite_sum(values: Sequence[Any]) -> V: ...

    @abstractmethod
    def finite_product(self, values: Sequence[Any]) -> V: ...

    @abstractmethod
    def quotient(self, top: Any, bottom: Any) -> V | None:
        """None if the bottom is 0."""

    @abstractmethod
    def whole_power(self, base: Any, exponent: int) -> V | None:
        """None if that takes a division by 0."""

    @abstractmethod
    def positive_power(self, base: Any, exponent: Any) -> V:
        """A power of a positive base."""

    @abstractmethod
    def finite_order(self, left: Any, right: Any) -> int:
        """The sign of `left - right`."""

    def finite_holds(self, relation: Relation, left: Any, right: Any) -> bool:
        return bool(RELATIONS[relation](self.finite_order(left, right), 0))

    def is_fractional(self, value: Any) -> bool:
        """Whether the value is certainly not a whole number."""
        return (number := self.rational(value)) is not None and number.denominator > 1

    def is_below(self, left: V, right: V) -> bool:
        """Whether one defined value is below another. Either answer will do for a tie."""
        return self.holds("<", left, right)

    @classmethod
    def is_finite(cls, value: V) -> bool:
        return not isinstance(value, cls.not_finite)

    @classmethod
    def is_undefined(cls, value: Any) -> bool:
        return isinstance(value, cls.not_finite) and isnan(float(value))

    @classmethod
    def infinite_part(cls, value: Any) -> float:
        """`inf`, `-inf` or `nan` for a value that is not finite, and 0 for one that is."""
        return float(value) if isinstance(value, cls.not_finite) else 0

    @classmethod
    def add(cls, values: Sequence[V]) -> V:
        """`oo - oo` is undefined, as it is for floats."""
        for value in values:
            if isinstance(value, cls.not_finite):
                return cls.from_float(sum(map(cls.infinite_part, values)))
        return cls.finite_sum(values)

    def multiply(self, values: Sequence[V]) -> V:
        """`0*oo` is 0, but 0 times undefined is undefined."""
        for value in values:
            if isinstance(value, self.not_finite):
                if any(map(self.is_undefined, values)):
                    return self.from_float(nan)
                sign = prod(map(self._defined_sign, values))
                return self.from_float(sign * inf) if sign else self.zero
        return self.finite_product(values)

    def divide(self, top: V, bottom: V) -> V:
        """`x/0` and `oo/oo` are undefined."""
        if self.is_undefined(top) or self.is_undefined(bottom):
            return self.from_float(nan)
        if not self.is_finite(bottom):
            return self.zero if self.is_finite(top) else self.from_float(nan)
        if not self.is_finite(top):
            return self.from_float(self.infinite_part(top) * (self.sign(bottom) or nan))
        return self._or_undefined(self.quotient(top, bottom))

    def power(self, base: V, exponent: V) -> V:
        """`x^0` is 1 for every defined x. Zero to a negative power is undefined, and so is a
        negative number to one that is not whole."""
        if self.is_undefined(base) or self.is_undefined(exponent):
            return self.from_float(nan)
        if not (self.is_finite(base) and self.is_finite(exponent)):
            return self._infinite_power(base, exponent)
        if (number := self.rational(exponent)) is not None and number.denominator == 1:
            return self._or_undefined(self.whole_power(base, number.numerator))
        if (side := self.sign(base)) > 0:
            return self.positive_power(base, exponent)
        if not (direction := self.sign(exponent)):
            return self.one
        if side < 0 and not self.is_fractional(exponent):
            raise Unsupported("a negative number has an exponent that may be whole")
        return self.zero if side == 0 and direction > 0 else self.from_float(nan)

    def _infinite_power(self, base: V, exponent: V) -> V:
        """The limit of finite powers. `1^oo` is undefined."""
        if not (direction := self._defined_sign(exponent)):
            return self.one
        if not (side := self._defined_sign(base)):
            return self.zero if direction > 0 else self.from_float(nan)
        if self.is_finite(exponent):
            unit = self.one if side > 0 else self.power(self.number(Fraction(-1)), exponent)
            return self.multiply([unit, self.from_float(inf) if direction > 0 else self.zero])
        if side < 0 or not (growth := self.order(base, self.one)):
            return self.from_float(nan)
        return self.from_float(inf) if growth == direction else self.zero

    def order(self, left: V, right: V) -> int | None:
        """The sign of `left - right`, where `oo` equals `oo`, or None if either is undefined."""
        if self.is_finite(left) and self.is_finite(right):
            return self.finite_order(left, right)
        first, second = self.infinite_part(left), self.infinite_part(right)
        return None if isnan(first) or isnan(second) else (first > second) - (first < second)

    def holds(self, relation: Relation, left: V, right: V) -> bool:
        """A comparison with an undefined side is false, even if it is `!=`."""
        if not (isinstance(left, self.not_finite) or isinstance(right, self.not_finite)):
            return self.finite_holds(relation, left, right)
        order = self.order(left, right)
        return order is not None and bool(RELATIONS[relation](order, 0))

    def _defined_sign(self, value: V) -> int:
        part = self.infinite_part(value)
        return self.sign(value) if not part else 1 if part > 0 else -1

    def _or_undefined(self, value: V | None) -> V:
        return self.from_float(nan) if value is None else value
