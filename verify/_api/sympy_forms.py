"""Formulas as sympy expressions in the symbols that the user would write."""

from collections.abc import Mapping
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._core.terms import Term
from verify._symbolic.bridge import to_sympy


def from_term(term: Term, symbols: Mapping[str, Any]) -> Any:
    return in_symbols(to_sympy(term), symbols)


def in_symbols(expr: Any, symbols: Mapping[str, Any]) -> Any:
    """sympy tells symbols apart by their assumptions: use the user's own, and else plain ones."""
    named = (each for each in expr.atoms(sp.Symbol) if not each.is_Dummy)
    expr = expr.xreplace({each: symbols.get(each.name, sp.Symbol(each.name)) for each in named})
    return expr.replace(
        lambda each: isinstance(each, AppliedUndef), lambda each: sp.Function(each.name)(*each.args)
    )
