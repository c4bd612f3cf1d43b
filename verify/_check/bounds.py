"""Both ends of an expression's range over a claim's models, each in a worker with a time limit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import nan
from time import perf_counter

from verify._check import workers
from verify._check.ends import farthest, find_end
from verify._check.journal import Journal
from verify._check.one_model import failure
from verify._check.settings import Settings
from verify._check.validity import (
    false_regardless,
    validate,
    with_placeholders,
    without_idle_blanks,
)
from verify._check.values import prepared
from verify._check.workers import Stopped
from verify._core.bounds import SIDES, Bounds, End, Question, Side
from verify._core.build import num
from verify._core.claim import Claim, Hints, Named
from verify._core.errors import InputError, Place
from verify._core.evidence import Proof
from verify._core.terms import Compare, Term
from verify._core.tree import free, fresh, substitute
from verify._core.verdict import Vacuous
from verify._language import expression, revised


def question_of(claim: Claim, text: str, values: Mapping[str, str]) -> Question:
    """The expression joins the claim's conclusions while that is lowered again, so that the
    standing assumptions and the domains of functions allow for it."""
    claim, [node] = prepared(claim, [text], values)
    if not isinstance(node, Term):
        cause = "it is a statement, and a number is needed. To decide it, use `verify check`"
        raise InputError(cause, Place(key=text))
    whole = expression(claim, text)
    names = sorted(free(whole).difference(claim.parameters))
    called = (
        f"{text}(t)"
        if text.strip().rstrip("'").isidentifier() and names == ["t"] != [text.strip()]
        else text
    )
    ranges = ", ".join(f"lo <= {name} <= hi" for name in names)
    stated = {each.name: each.text for each in claim.conclusions}
    stated[fresh("expression", stated)] = f"{f'forall {ranges}: ' * bool(names)}({called}) <= 0"
    if not values.keys() & names:
        claim = revised(claim, conclude=stated, models=None, witness=None, hints=None)
    settings = {name: x for name, x in values.items() if name not in claim.parameters}
    claim, [node] = prepared(claim, [text], settings)
    assert isinstance(node, Term)
    used = (Named("", text, Compare("<=", node, node)),)
    claim = replace(claim, conclusions=used, hints=Hints(), witness=None, existential=False)
    model = replace(claim.model, values=without_idle_blanks(claim).model.values)
    variables = tuple(sorted(free(node).difference(claim.parameters)))
    return Question(replace(claim, model=model, conclusions=()), node, variables, 1, text, settings)


def bounds(question: Question, settings: Settings, *, formulas: bool = False) -> Bounds:
    """An end that runs out of time keeps what it had settled."""
    start = perf_counter()
    tasks = [partial(_end, replace(question, side=x), settings, formulas) for x in SIDES.values()]
    found = dict(workers.run(tasks, timeout=settings.timeout, jobs=settings.jobs, journaled=True))
    return _joined(question, found[0], found[1], perf_counter() - start)


def band(
    question: Question, places: Sequence[Fraction], settings: Settings
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """For a plot: the least and greatest values that models reach, at values of the one
    variable."""
    [name] = question.variables

    def at(x: Fraction, side: Side) -> Question:
        there = substitute(question.expression, {name: num(x)})
        values = {**question.settings, name: str(x)}
        return Question(question.claim, there, (), side, question.text, values)

    tasks = [partial(farthest, at(x, side), settings) for side in SIDES.values() for x in places]
    found = dict(workers.run(tasks, timeout=settings.timeout, jobs=settings.jobs))
    ys = [float(x) if isinstance(x := found[i], Fraction) else nan for i in range(len(tasks))]
    return tuple(ys[: len(places)]), tuple(ys[len(places) :])


def _given_parts(claim: Claim) -> Vacuous | None:
    validate(claim)
    filled = replace(claim, model=with_placeholders(claim))
    failures = tuple(failure(filled, *x) for x in false_regardless(claim, claim.assumptions))
    return Vacuous(failures) if failures else None


def _end(
    question: Question, settings: Settings, formulas: bool, journal: Journal
) -> End | Proof | Vacuous:
    return _given_parts(question.claim) or find_end(question, settings, journal, formulas=formulas)


def _joined(
    question: Question,
    least: End | Proof | Vacuous | Stopped,
    greatest: End | Proof | Vacuous | Stopped,
    seconds: float,
) -> Bounds:
    ends, warnings = list[End](), list(question.claim.warnings)
    for (name, side), found in zip(SIDES.items(), (least, greatest), strict=True):
        if isinstance(found, Stopped):
            warnings.append(
                f"{found.reason}, so the {name} value rests on what was settled by then"
            )
            saved = found.saved
            found = getattr(saved, "contradiction", None) or getattr(saved, "end", End(side))
        if isinstance(found, Proof | Vacuous):
            verdict = Vacuous(found) if isinstance(found, Proof) else found
            return Bounds(question, verdict, question.claim.warnings, seconds)
        assert isinstance(found, End)
        ends.append(found)
    return Bounds(question, (ends[0], ends[1]), tuple(warnings), seconds)
