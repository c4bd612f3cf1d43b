"""Having the evaluator try every value of one parameter.

A parameter that is in no cost or law is just another variable of a conclusion, so all its values
can be decided at once, however narrow the window that fails.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from verify._core.build import all_of, conjuncts
from verify._core.claim import Claim
from verify._core.evidence import Fails
from verify._core.model import Model
from verify._core.terms import Forall, Num, Statement, Term
from verify._core.tree import binding, free, leading_variables, walk
from verify._evaluate import decide


@dataclass(frozen=True)
class ParameterSweep:
    """A part of a conclusion, as a statement about all the values of one parameter."""

    parameter: str
    statement: Statement

    def broken(self, model: Model) -> Model | None:
        """The model with a value of the parameter at which the statement fails."""
        others = {name: each for name, each in model.values.items() if name != self.parameter}
        found = decide(self.statement, replace(model, values=others), quick=True)
        if isinstance(found, Fails) and isinstance(value := found.at.get(self.parameter), Num):
            return replace(model, values={**model.values, self.parameter: value})
        return None


def parameter_sweeps(claim: Claim) -> Iterator[ParameterSweep]:
    """The sweeps that are cheap: the parameter stands beside at most one threshold, and outside all
    means and bounds."""
    inside = {*claim.shares}.union(*map(free, claim.model.formulas()))
    known = conjuncts(all_of([claim.ranges, *(each.statement for each in claim.assumptions)]))
    for part in conjuncts(all_of(each.statement for each in claim.conclusions)):
        binders = (each for each in walk(part) if isinstance(each, Term) and binding(each)[0])
        outside = free(part).difference(inside, *map(free, binders))
        for name in claim.open_parameters:
            if name in outside and len(leading_variables(part)) <= 1:
                ranges = all_of(each for each in known if name in free(each))
                yield ParameterSweep(name, _innermost(name, ranges, part))


def _innermost(name: str, ranges: Statement, statement: Statement) -> Statement:
    """The statement for all values of the parameter. That quantifier goes innermost, where it is
    cheapest when the parameter is compared with a measure."""
    if isinstance(statement, Forall) and free(ranges).isdisjoint(statement.variables):
        both = all_of([statement.range, ranges])
        return Forall((*statement.variables, name), both, statement.body)
    return Forall((name,), ranges, statement)
