"""The state of the interpreter on forms, against which its methods for each binder are written."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from verify._core.model import Model
from verify._evaluate.balls.arithmetic import BallArithmetic
from verify._evaluate.balls.cells import Cell, sweep
from verify._evaluate.balls.forms import ZERO, Form, Quantity
from verify._evaluate.balls.limits import Approach
from verify._evaluate.balls.signs import sign
from verify._semantics.interpreter import IntegratingInterpreter

R = TypeVar("R")


@dataclass(frozen=True)
class BallContext(BallArithmetic, IntegratingInterpreter[Quantity]):
    """A model, a cell, and a form on it for each parameter and each variable."""

    model: Model
    cell: Cell
    parameters: Mapping[str, Form]
    variables: Mapping[str, Form]

    @classmethod
    def of(cls, model: Model) -> Self:
        bare = cls(model, Cell(), {}, {})
        return replace(bare, parameters={name: bare.real(v) for name, v in model.values.items()})

    @property
    def span(self) -> tuple[Quantity, Quantity]:
        lo, hi = (x if isinstance(x, float) else Form.number(x) for x in self.model.span)
        return lo, hi

    def sign(self, value: Form) -> int:
        return sign(value, self.cell)

    def bound(self, name: str, value: Form) -> Self:
        """Binding a parameter, as a derivative may, also reaches the model's formulas."""
        if name in self.parameters:
            return replace(self, parameters={**self.parameters, name: value})
        return type(self)(self.model, self.cell, self.parameters, {**self.variables, name: value})

    def formula(self, /, **variables: Form) -> Self:
        return type(self)(self.model, self.cell, self.parameters, variables)

    def on(self, cell: Cell) -> Self:
        return type(self)(self.model, cell, self.parameters, self.variables)

    def sweep(
        self,
        start: Quantity | None,
        stop: Quantity | None,
        compute: Callable[[Self, Form], R],
        backwards: bool = False,
    ) -> Iterator[tuple[Cell, R]]:
        """Open intervals that fill start < x < stop but for their ends, with a result for each.

        The line is always cut at 0, so that each symbol has one sign.
        """
        lower, upper = (end if isinstance(end, Form) else None for end in (start, stop))
        has_left = lower is None or self.sign(lower) < 0
        has_right = upper is None or self.sign(upper) > 0
        if has_left and has_right:
            cells = [self.cell.inside(lower, ZERO, False), self.cell.inside(ZERO, upper, True)]
        else:
            cells = [self.cell.inside(lower, upper, has_right)]
        return sweep(cells, lambda cell: compute(self.on(cell), Form.of(cell.symbol)), backwards)

    def approach(self, cell: Cell, side: int) -> Approach:
        """An inner cell's symbol on its way to its lower end (side 1) or its upper one (-1)."""
        return Approach(cell.symbol, cell.lower if side > 0 else cell.upper, side, self.sign)

    def remembered(self, key: Hashable, names: Iterable[str], compute: Callable[[Self], R]) -> R:
        """A result that depends only on some variables, found on the outermost cell with them."""
        values = (*(self.variables.get(name) for name in names), *self.parameters.values())
        home = self.cell.home([symbol for each in values if each for symbol in each.symbols])
        if (key, values) not in home.results:
            home.results[key, values] = compute(self.on(home))
        result: R = home.results[key, values]
        return result
