"""How each reason is worded, and the statements of the theorems that are cited by name."""

from collections.abc import Iterable, Iterator

from verify._core.build import FALSE, ZERO, L, add, all_of
from verify._core.evidence import Citation, Prose
from verify._core.terms import Call, Compare, Exists, Forall, Inf, Mean, Sup, Term, Truth, Var
from verify._core.tree import free, walk
from verify._prove.forward import identities
from verify._prove.forward.algebra import tidied
from verify._prove.forward.facts import FACTS
from verify._prove.forward.lines import Line
from verify._prove.forward.sentences import listed
from verify._prove.kernel.notation import Curve, Law, Products, Sum, le
from verify._prove.printing import WORDS

# A rule with no entry is cited by the name that the certificate prints it under.
_REASONS = {
    "": "",
    "together": "",
    "bound": "",
    "closure": "",
    "instance": "",
    "witness": "",
    "pieces": ", as the two intervals share an end",
    "cases": ", as is plain in each case",
    "algebra": " by real algebra",
    "rewriting": " by putting equals for equals",
    "never_falls": " (a higher threshold never costs less)",
    "outcome_rate": " (the outcome rate is a probability)",
    "compactness": ", as its formula is continuous on a compact set",
    "evaluated": " (computed exactly from the given formulas)",
    "closed_form": " by direct computation",
    "values": ", from the values that the integrand takes",
    "typical": " by taking means",
    "pointwise": ", as the integrands compare so at every point",
    "balance at a point": ", as what is not constant almost everywhere is somewhere below its mean",
    "monotone": " by taking means",
    "confined": ", as the integrand is bounded",
    "bounded": ", as the integrand is bounded",
    "cauchy_schwarz": " by the Cauchy–Schwarz inequality",
    "holder": " by Hölder's inequality",
    "no_atom": ", as a single point has no mass",
    "pooled_atoms": ", as the jumps of distribution functions can't cancel",
    "linearity": " by linearity",
    "additivity": ", as integrals over adjoining intervals add",
    "empty_integral": ", as the interval is a single point",
    "fubini": " by Fubini's theorem",
    "positives": " by Bayes' rule",
    "base_rate": " by Bayes' rule",
    "density_ratio": ", as the ratio of the densities is monotone",
    "right_continuity": ", as a distribution function is continuous from the right",
    "intermediate_value": " by the intermediate value theorem",
    "extreme_value": " by the extreme value theorem",
    "tangent": ", as a short chord has nearly the slope of the tangent",
    "mean_value": " by the mean value theorem",
    "differentiate": " by differentiating",
    "convexity": " by comparison with a tangent",
    "leibniz": " by differentiating under the mean, as the integrand is Lipschitz and almost "
    "everywhere differentiable",
    "area": " by Fubini's theorem",
    "by_parts": " by integrating by parts",
}
_APPLIED = {
    "dominance": "dominance",
    "strict_dominance": "strict dominance",
    "second_order": "second-order dominance",
    "transport": "the transport bound",
    "selection": "Chebyshev's sum inequality",
}


def averaged(line: Line) -> Sum | None:
    """The function that a theorem on means is applied to."""
    sums = (x for x in line.use.arguments if isinstance(x, Sum)) if line.use else ()
    return next(iter(sums), None) if line.rule in _APPLIED else None


def people(line: Line) -> tuple[str, ...]:
    """The two that its reason speaks of, if it averages over pairs."""
    return ("l__0", "k__0") if line.rule in ("independent", "likelihood_ratio") else ()


def _has_margin(line: Line) -> bool:
    return line.rule == "dominance" and bool(line.use and line.use.arguments[3:])


# The rules whose points are not typical ones.
_PLAIN_POINTS = ("approach", "beside", "witness", "intermediate_value", "extreme_value")


def cited(lines: Iterable[Line]) -> Iterator[Citation]:
    rules: list[str] = []
    for line in lines:
        rules += ["balance"] if line.points and line.rule not in _PLAIN_POINTS else []
        rules.append("margin" if _has_margin(line) else line.rule)
    yield from dict.fromkeys(FACTS[rule] for rule in rules if rule in FACTS)


def why(line: Line, references: Prose) -> Prose:
    """All that follows a line's statement, with the names of what it cites."""
    found = _of_a_bound(line) if line.rule in ("bound", "closure") else reason(line)
    if line.by_formula and str(found[0]).startswith(" by"):
        found = (*found, " and the given formula")
    elif line.by_formula:
        found = (" by the given formula", *found)
    if line.otherwise and line.rule not in ("combination", "limit"):
        found = (", since otherwise ", line.otherwise, *found)
    if not isinstance(tidied(line.reads), Truth):
        found = (", which here reads ", line.reads, *found)
    since = (", as ", all_of(line.since)) if line.since else ()
    return (*found, *references, *since)


def _of_a_bound(line: Line) -> Prose:
    inside = (x for each in (line.statement, *line.facts[1:]) for x in walk(each))
    bound = next(each for each in inside if isinstance(each, Sup | Inf))
    if line.rule == "bound":
        return (" by the definition of ", bound)
    match line.use.arguments if line.use and line.statement == FALSE else ():
        case _, Curve() as f, level if isinstance(level, Term):
            compared = f(bound), " compares with ", level, " as it does all through the set"
            return (", since by continuity ", *compared, " that defines ", bound)
    return (" by continuity, since that holds all through the set that defines ", bound)


def reason(line: Line) -> Prose:
    """What follows the line's statement, before the names of what it cites."""
    arguments = line.use.arguments if line.use else ()
    if h := averaged(line):
        return (
            f" by {_APPLIED[line.rule]}{' up to a margin' * _has_margin(line)}, applied to ",
            h(L),
        )
    match line.rule, arguments:
        case "instance", (Exists() as whole, tuple() as points) if line.statement == whole:
            return (", namely ", *listed((each,) for each in points))
        case "typical", _ if not any(isinstance(each, Forall) for each in line.cites):
            is_equation = isinstance(said := line.statement, Compare) and said.relation == "=="
            return (", as the integrands agree" if is_equation else _REASONS["pointwise"],)
        case "member", (bound, _) if isinstance(bound, Term):
            return (" by the definition of ", bound)
    return _other(line, arguments)


def _other(line: Line, arguments: tuple[object, ...]) -> Prose:
    match line.rule, arguments:
        case "", _ if isinstance(x := line.statement, Compare) and x.left == x.right:
            return (", as the two sides agree once the definitions are written out",)
        case "definition", _:
            return (" by the given formula",)
        case "elementary", (term, _):
            name = term.function if isinstance(term, Call) else "powers"
            return (f" (a property of {name})",)
        case "limit", (Var(near) as point, *_):
            if near in free(line.statement):
                return (", as ", point, " is close enough")
            return (" in the limit",)
        case "balance", (_, Var(name) as other):
            if name in free(line.statement):
                return (
                    ", as a function that is never negative and has mean 0 is 0 almost everywhere",
                )
            return (" by taking means, and strictly so because ", other, " is typical")
        case "jensen", (_, Curve() as phi, _, is_convex):
            return (
                " by Jensen's inequality, as ",
                phi(Var(phi.variable)),
                f" is {'convex' if is_convex else 'concave'}",
            )
        case "confined" | "bounded", (_, most, Sum() as h) if h.parts and isinstance(most, Term):
            roof = add(most, Call("abs", h(L)))
            return (", as the integrand is no larger in size than ", roof)
        case "independent", (_, _, Products() as h):
            why = " by taking the mean over two independent people"
            if any(isinstance(each, Forall) for each in line.cites):
                return (why,)
            p, q = map(Var, people(line))
            return (f"{why} ", p, " and ", q, ", for whom ", le(ZERO, h(p, q)))
        case "likelihood_ratio", (Law() as high, Law() as low, Products() as h):
            p, q = map(Var, people(line))
            pair = p, f" from {_who(high)} and ", q, f" from {_who(low)}"
            return (" by the likelihood-ratio order, applied to ", h(p, q), " with ", *pair)
        case "continuity", (whole,):
            return _of_continuity(line, whole)
        case "combination", (tuple() as solved, tuple() as summands):
            return identities.in_words(line.read, solved, summands)
        case "identity", _:
            is_put_in = any(isinstance(x, Compare) and x.relation == "==" for x in line.cites)
            return (" by substituting" if is_put_in else " by expanding",)
    known = _REASONS.get(line.rule)
    return (f" by {WORDS[line.rule][0]}" if known is None else known,)


def _who(law: Law) -> str:
    return f"group {law.name}" + "'s positives" * law.positives


def _of_continuity(line: Line, whole: object) -> Prose:
    if not isinstance(getattr(whole, "body", None), Mean):
        is_cost = len(getattr(whole, "variables", ())) == 2
        return (
            ", as its formula is"
            + (" and vanishes where the threshold equals the likelihood" if is_cost else ""),
        )
    return (
        " by dominated convergence: the integrand is bounded, and can jump only where the two "
        "sides of a comparison in it are equal, which happens on a set of no mass",
    )
