"""A derivation as plain data, ready to be sent between processes and printed in any format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from verify._core.latex_notation import unbroken

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class Printed:
    """A sympy expression with its printed forms.

    `text_parts` and `latex_parts` are its summands, each after the first with its sign in front,
    so that a long formula can be broken into lines. A LaTeX part marks its own inner breaks.
    """

    expression: sympy.Expr
    text_parts: tuple[str, ...]
    latex_parts: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.text_parts)

    @property
    def latex(self) -> str:
        return unbroken(" ".join(self.latex_parts))


@dataclass(frozen=True)
class Equation:
    """One equation, named for the rule that gave it.

    `assumptions` names those of the claim that the step used. `provisos` are further conditions
    that it holds under, such as "there is no atom at t", and they bind the later steps too. They
    and the `remark` are plain text.
    """

    rule: str
    left: Printed
    right: Printed
    assumptions: tuple[str, ...] = ()
    remark: str = ""
    provisos: tuple[str, ...] = ()


@dataclass(frozen=True)
class Derivation:
    """A chain of equations. `notation` pairs each symbol that it brings in with its meaning."""

    title: str
    steps: tuple[Equation, ...]
    notation: tuple[tuple[Printed, str], ...] = ()

    @property
    def result(self) -> Printed:
        return self.steps[-1].right

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for step in self.steps for name in step.assumptions))
