"""`sympy.integrate`, which may be wrong or never return, under a budget of Python calls."""

import sys
from typing import Any

import sympy as sp
from sympy.core.cache import clear_cache

from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.region import Effort

_CALLS = 800_000
_CALLS_A_STEP = 1000


class _Interrupted(BaseException):
    """Not an `Exception`, so that sympy doesn't catch it."""


def sympy_integral(integrand: Expr, limits: Expr, effort: Effort) -> Expr:
    """Whatever sympy says, with `limits` a variable or a variable and two ends.

    Counting calls needs no signal, thread or clock, so it works in any worker on any machine.
    """
    if not effort.patient:
        raise Unsupported("no rule of integration fits")
    calls = 0

    def count(*_: Any) -> None:
        nonlocal calls
        calls += 1
        if calls > _CALLS:
            raise _Interrupted

    # The count must not depend on what sympy happens to remember.
    clear_cache()
    previous = sys.gettrace()
    sys.settrace(count)
    try:
        found = sp.integrate(integrand, limits, conds="none")
    except (_Interrupted, Exception):  # sympy gives up with errors of every type
        found = None
    finally:
        sys.settrace(previous)
    effort.spend(calls // _CALLS_A_STEP)
    if found is None or found.has(sp.Integral):
        raise Unsupported("no rule of integration fits")
    return found
