"""Proofs about a family or a given model, which are computations: one step for each case."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from verify._core.build import all_of, negate
from verify._core.claim import Claim, Named
from verify._core.definition_folding import fold
from verify._core.evidence import Fails, NoValue, Proof, Prose, Reading, Step, Value
from verify._core.model import Table
from verify._core.shapes.optima import optimum
from verify._core.terms import (
    Apply,
    Compare,
    Continuous,
    Exists,
    Forall,
    Inf,
    Num,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import fresh, size, substitute, walk
from verify._inspect.explain import explain
from verify._prove.family import prove_family
from verify._prove.forward.literals import outside_binders
from verify._prove.forward.notation import definitions
from verify._prove.forward.sentences import capitalised, listed
from verify._symbolic import closed_form

_LONGEST_VALUE, _LONGEST_FORM = 30, 120


def by_cases(claim: Claim, proof: Proof) -> tuple[list[Prose], list[Step]]:
    """The opening and the steps of a proof from closed forms, whose last step only sums up."""
    notes = proof.steps[:-1]
    shared = len(_shared(notes))
    opening = [("Let ", *listed(notes[0].case[:shared]), ".")] if shared else []
    found = list(_cases([replace(each, case=each.case[shared:]) for each in notes]))
    if not any(each.rule.startswith("sign of the") for each in notes):
        goals = (each.statement for each in claim.conclusions if each.name == proof.conclusion)
        if forms := listed((x,) for x in _closed_forms(all_of(goals), claim)):
            found.insert(0, Step("closed form", ("By the given formulas, ", *forms, ".")))
    return opening, found


def _closed_forms(goal: Statement, claim: Claim) -> Iterator[Statement]:
    """Those of the measures that the goal rests on, and of the functions that it optimises."""
    shown = [fold(goal, claim.labels)]
    shown += definitions(shown, claim.labels)
    labels = {each.name: each for each in claim.labels[::-1]}
    names = dict.fromkeys(x.name for each in shown for x in walk(each) if isinstance(x, Apply))
    sides = []
    for label in (labels[each] for each in [*names][::-1] if each in labels):
        at = {x: Var(fresh(x.rstrip("?"), claim.parameters)) for x in label.arguments}
        sides.append(substitute(label.body, at))
    shapes = (optimum(each) for each in walk(goal) if isinstance(each, Sup | Inf))
    sides += (
        x.objective for x in shapes if x and not isinstance(fold(x.objective, claim.labels), Apply)
    )
    for side in dict.fromkeys(sides):
        found = closed_form(side, claim, quick=True) if isinstance(side, Term) else None
        if found and found.trusted and found.term != side and size(found.term) <= _LONGEST_FORM:
            assert isinstance(side, Term)
            yield Compare("==", side, found.term)


def _shared(notes: Sequence[Step]) -> list[Prose]:
    columns = zip(*(each.case for each in notes), strict=False)
    return [each[0] for each in takewhile(lambda column: len(set(column)) == 1, columns)]


def _cases(notes: Sequence[Step]) -> Iterator[Step]:
    """Notes that share their first condition go under it."""
    for _, run in groupby(notes, key=lambda each: each.case[:1]):
        own = list(run)
        shared = _shared(own)
        inner = [replace(each, case=each.case[len(shared) :]) for each in own]
        lead: Prose = ("For ", *listed(shared)) if shared else ()
        if any(each.case for each in inner):
            yield Step(own[-1].rule, (*lead, ":"), parts=tuple(_cases(inner)))
        else:
            head, *rest = (each.text for each in inner)
            later = (x for each in rest for x in (" ", *capitalised(each)))
            yield Step(own[-1].rule, (*lead, *[", "] * bool(lead), *head, *later))


def in_a_given_model(claim: Claim, conclusion: Named) -> tuple[list[Prose], list[Step]] | None:
    """What the evaluator decided, from closed forms if there are any, or else from values."""
    statement, model = conclusion.statement, claim.model
    if not any(isinstance(each.law, Table) for each in model.populations.values()):
        alone = replace(claim, assumptions=(), conclusions=(conclusion,))
        for proof in prove_family(alone).values():
            return by_cases(claim, proof) if proof.steps[1:] else None
    if any(isinstance(each, Forall | Exists | Continuous) for each in outside_binders(statement)):
        return None
    readings = explain(conclusion.name, negate(statement), model, Fails()).readings
    return ([], [Step("evaluation", _evaluated(each)) for each in readings]) if readings else None


def _evaluated(reading: Reading) -> Prose:
    sides = {reading.left: reading.left_value, reading.right: reading.right_value}
    values = listed(_valued(x, found) for x, found in sides.items() if not isinstance(x, Num))
    comparison = Compare(reading.relation, reading.left, reading.right)
    since = (", as ", *values) if values else ()
    return (comparison, " holds" if reading.holds else " fails", *since, ".")


def _valued(term: Term, found: Value | NoValue) -> Prose:
    if isinstance(found, NoValue):
        return (term, " is undefined")
    exact = found.exact
    if (
        exact
        and size(exact) <= _LONGEST_VALUE
        and not any(isinstance(x, Sup | Inf) for x in walk(exact))
    ):
        return (Compare("==", term, exact),)
    return (term, f" is about {float(found.lower):.10g} (by a certified enclosure)")
