"""The ends of an expression's range: in words, for a terminal, and as JSON."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from verify._core.bounds import Bounds, End, Formula, Path, Question
from verify._core.build import TRUE
from verify._core.printing import show
from verify._core.terms import Var
from verify._core.tree import fresh
from verify._core.verdict import Result, Vacuous
from verify._language import model_text, parameter_values
from verify._report import as_json, terminal, wording
from verify._report.numbers import decimal

_DIGITS, _SHOWN_DIGITS = 15, 9


def outer(end: End, digits: int = _DIGITS) -> str:
    return decimal(end.outer, digits, ROUND_CEILING if end.side > 0 else ROUND_FLOOR)


def inner(end: End, digits: int = _DIGITS) -> str | None:
    way = ROUND_FLOOR if end.side > 0 else ROUND_CEILING
    return None if end.inner is None else decimal(end.inner, digits, way)


def exit_code(found: Bounds) -> int:
    return 1 if isinstance(found.ends, Vacuous) else 0 if found.is_sharp else 3


def places(question: Question, point: Path) -> dict[str, str]:
    """What has to be set in a model's file to get its value."""
    at = {name: show(term) for name, term in point.at.items()}
    return {**parameter_values(question.claim, point.model), **question.settings, **at}


def amount(end: End) -> str:
    """The end, or else what is known of it."""
    if end.exact is not None:
        return show(end.exact)
    proved, reached = outer(end, _SHOWN_DIGITS), inner(end, _SHOWN_DIGITS)
    if reached is None:
        return (
            "unknown"
            if end.proved is None
            else f"at {'most' if end.side > 0 else 'least'} {proved}"
        )
    return "between {} and {}".format(*(reached, proved)[:: end.side])


def grounds(end: End, question: Question) -> str:
    """What an end rests on, with the standing assumptions that a reader might not expect."""
    if end.exact is not None and end.proved is None:
        text = "attained" if end.attained else "a family of models tends to it"
    elif end.exact is not None:
        text = {
            True: "proved, and attained",
            False: "proved; a family of models tends to it, and none attains it",
            None: "proved; a family of models tends to it, and whether any attains it isn't known",
        }[end.attained]
    elif end.reached is None:
        text = "no model was found that meets the assumptions and gives it a value"
    elif end.proved is None:
        text = "no bound was proved"
    else:
        text = (
            "proved, and reached to within 1e-6"
            if end.is_sharp
            else "the proof and the model don't meet"
        )
    return text + wording.assuming(question.claim, filter(None, (*end.proofs, end.strict)))


def formula_text(question: Question, side: int, each: Formula) -> str:
    where = "" if each.where == TRUE else f" for {show(each.where)}"
    return f"{question.text} {'<=' if side > 0 else '>='} {show(each.bound)}{where}"


def vacuous(found: Bounds) -> Result | None:
    return Result(found.question.claim, found.ends, {}) if isinstance(found.ends, Vacuous) else None


def tending(question: Question, path: Path) -> tuple[Path, Var]:
    """The path, with a name for what tends to 0."""
    small = Var(fresh("eps", {*question.claim.names, *question.variables}))
    return path.fixed(small), small


def details(found: Bounds) -> Iterator[RenderableType]:
    question, claim = found.question, found.question.claim
    if result := vacuous(found):
        yield terminal.plain(f"{question.text}  vacuous  {wording.rests_on(result)}", "bold")
    else:
        yield terminal.plain(question.text, "bold")
    for name, end in found.named_ends.items():
        colour = "green" if end.is_sharp else "yellow"
        rest = terminal.plain(f"  {grounds(end, question)}")
        yield Text.assemble(f"  {name:10}", terminal.plain(amount(end), colour), rest)
    yield from (terminal.plain(f"  warning: {each}", "yellow") for each in found.warnings)
    if result:
        yield from terminal.details(result)
        return
    formulas = ((end.side, x) for end in found.named_ends.values() for x in end.formulas)
    rows = ([formula_text(question, side, x) + _met(question, x)] for side, x in formulas)
    yield from terminal.section("As formulas", rows)
    for name, end in found.named_ends.items():
        yield from _model(question, name, end)
    yield from terminal.proofs(x for end in found.named_ends.values() for x in end.proofs)
    span = [f"{', '.join(question.variables)} anywhere in the span"] * bool(question.variables)
    yield from terminal.section(
        claim.title or "The models", terminal.as_understood(question.stated, {}, *span)
    )


def _met(question: Question, each: Formula) -> str:
    at = each.met and ", ".join(f"{k} = {x}" for k, x in places(question, each.met.point).items())
    return f"; proved, and sharp at {at}" if at else "; proved"


def _model(question: Question, name: str, end: End) -> Iterator[RenderableType]:
    if end.reached is None:
        return
    point, title = end.reached.point, f"A model for the {name} value, {inner(end, _SHOWN_DIGITS)}"
    if end.path:
        point, small = tending(question, end.path)
        title = f"Models that tend to the {name} value as {small.name} falls to 0"
    at = ((variable, show(term)) for variable, term in point.at.items())
    yield from terminal.section(title, [*wording.model_lines(question.claim, point.model), *at])


def entry(found: Bounds) -> dict[str, Any]:
    question, result = found.question, vacuous(found)
    ends = {name: _end(question, each) for name, each in found.named_ends.items()}
    return {
        "expression": question.text,
        "vacuous": bool(result),
        **({"rests_on": wording.rests_on(result)} if result else {}),
        "least": ends.get("least"),
        "greatest": ends.get("greatest"),
        "warnings": list(found.warnings),
        "seconds": round(found.seconds, 3),
        **as_json.data_entry(question.claim),
    }


def _end(question: Question, end: End) -> dict[str, Any]:
    point = end.reached and end.reached.point
    proof = end.strict or (end.proved and end.proved.proof)
    return {
        "exact": end.exact and show(end.exact),
        "proved": outer(end),
        "reached": inner(end),
        "attained": end.attained,
        "model": point and model_text(question.claim, point.model),
        "at": point and places(question, point),
        "rests_on": grounds(end, question),
        **(as_json.proof_entry(proof) if proof else {}),
        "formulas": [
            {
                "bound": show(each.bound),
                "where": None if each.where == TRUE else show(each.where),
                "sharp_at": each.met and places(question, each.met.point),
                **as_json.proof_entry(each.proof),
            }
            for each in end.formulas
        ],
    }
