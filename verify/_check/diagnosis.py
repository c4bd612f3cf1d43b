"""Diagnosing a table that breaks a claim: how far, for whom, and which weaker result still
applies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise, product

from verify._check.one_model import check_one_model
from verify._core import build, library
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Breach, Diagnosis, Failure, Holds, Value
from verify._core.model import Model
from verify._core.shapes.goals import Goal, refutations
from verify._core.terms import Call, Compare, Exists, Not, Num, Statement, Sup, Term, Var
from verify._core.tree import fresh, substitute
from verify._core.verdict import Proved, Result, Vacuous
from verify._evaluate import decide, sample_of, tabular, value, where
from verify._evaluate.submodels import has_many_scores, mentions
from verify._language import applied, load
from verify._language.claims import setting_of
from verify._language.document import MODEL_KEYS, Section
from verify._language.tables import Data
from verify._language.tables.outcome_warnings import remedy
from verify._semantics.budget import Unsupported

# How many scores stand for all, by the number of an assumption's variables.
_GRID = {0: 1, 1: 40, 2: 16, 3: 10, 4: 6}


def diagnose(result: Result) -> Diagnosis:
    claim, data = result.claim, setting_of(result.claim).data
    assert data is not None
    evidence = result.verdict.evidence if isinstance(result.verdict, Vacuous) else ()
    failures = evidence if isinstance(evidence, tuple) else ()
    breaches = (_breach(claim, data, each) for each in failures)
    weaker = dict(_weaker(claim)) if failures else {}
    return Diagnosis(
        tuple(filter(None, breaches)),
        weaker,
        None
        if any(weaker.values())
        else remedy(data.counts_by_group.values(), data.scores, data.provenance),
    )


def _weaker(claim: Claim) -> Iterator[tuple[str, bool]]:
    """The results that the claim's file offers, up to the first that is proved in this model."""
    file = Section(claim.source.file, claim.source.document)
    own = (*MODEL_KEYS, "parameters", "define", "functions", "domains")
    document = {key: each for key, each in file.items.items() if key in own}
    model = replace(claim, source=replace(claim.source, document=document))
    for place in file.table("hints").formulas("weaker"):
        applies = False
        with suppress(InputError):
            other = applied(load(library.entry(place.text)), model)
            applies = (
                other.is_one_model
                and all(
                    isinstance(decide(x.statement, other.model), Holds) for x in other.assumptions
                )
                and isinstance(check_one_model(other).verdict, Proved)
            )
        yield place.text, applies
        if applies:
            return


def _breach(claim: Claim, data: Data, failure: Failure) -> Breach | None:
    """The size of a broken assumption and the share of people affected, if it compares means."""
    scores, worsts, rows, is_exact = data.scores.values.tolist(), [], set[int](), True
    below = [0, *accumulate(data.pooled.weights.tolist())]
    for named in (each for each in claim.assumptions if each.name == failure.name):
        for goal in refutations(named.statement):
            if (excess := _excess(goal)) is None or len(goal.variables) not in _GRID:
                continue
            found = _everywhere(goal, excess, claim.model, scores, data.scores.scale)
            if found is None:
                found = _on_grid(goal, excess, claim.model, failure, data, below)
                is_exact = is_exact and not goal.variables
            worsts += found[0]
            rows.update(*found[1])
    if not worsts:
        return None
    share = Fraction(sum(below[row + 1] - below[row] for row in rows), below[-1])
    return Breach(failure.name, max(worsts, key=lambda each: each.lower), share, is_exact)


def _excess(goal: Goal) -> Term | None:
    """How far the comparison that the goal denies is from being true."""
    match goal.conditions[-1:]:
        case [Not(Compare(relation, left, right) as test)] if mentions(test)[1]:
            difference = build.sub(left, right)
            return difference if relation in ("<", "<=") else Call("abs", difference)
    return None


def _everywhere(
    goal: Goal, excess: Term, model: Model, scores: list[int], scale: int
) -> tuple[list[Value], list[range]] | None:
    """The worst excess and the rows at which it fails, if both can be found quickly."""
    if len(goal.variables) != 1:
        return None
    [x], fails = goal.variables, build.all_of(goal.conditions)
    try:
        is_long = has_many_scores(fails, model)
        intervals = tabular.where(fails, x, sample_of(model)) if is_long else where(fails, x, model)
    except Unsupported:
        return None
    if not isinstance(intervals, tuple):
        return None
    if not intervals:
        return [], []
    level = fresh("v", {x, *model.values})
    reached: Statement = Exists((x,), fails, build.compare("<=", Var(level), excess))
    if not isinstance(worst := value(Sup(level, reached), model), Value):
        return None
    return [worst], [
        range(
            (bisect_left if each.lower_closed else bisect_right)(scores, each.lower.lower * scale),
            (bisect_right if each.upper_closed else bisect_left)(scores, each.upper.upper * scale),
        )
        for each in intervals
    ]


def _on_grid(
    goal: Goal, excess: Term, model: Model, failure: Failure, data: Data, below: list[int]
) -> tuple[list[Value], list[range]]:
    """Like `_everywhere`, but only at the witness and at the top score of bands of equal weight."""
    count, size = _GRID[len(goal.variables)], len(below) - 1
    ends = sorted({bisect_left(below, Fraction(below[-1] * k, count)) for k in range(count + 1)})
    ends = ends if size > count else list(range(size + 1))
    bands: dict[Term, range] = {
        Num(data.score(stop - 1)): range(start, stop) for start, stop in pairwise(ends)
    }
    points = list(product(bands, repeat=len(goal.variables)))
    if failure.at.keys() >= set(goal.variables):
        points.append(tuple(failure.at[name] for name in goal.variables))
    worsts, rows = [], []
    for point in points:
        at = dict(zip(goal.variables, point, strict=True))
        if isinstance(decide(substitute(build.all_of(goal.conditions), at), model), Holds):
            rows += [bands[each] for each in point if each in bands]
            if isinstance(found := value(substitute(excess, at), model), Value):
                worsts.append(found)
    return worsts, rows
