"""Lowered trees and laws as LaTeX, with definitions folded back into their names."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from verify._core import notation as n
from verify._core import terms as t
from verify._core.build import HALF, ONE, conjuncts, mul, neg
from verify._core.claim import Label
from verify._core.folding import fold
from verify._core.model import Mixture
from verify._core.notation import Level, Tex
from verify._core.text import with_group
from verify._core.tree import free, substitute


def latex(node: t.Node, labels: Sequence[Label] = ()) -> str:
    return _tex(fold(node, labels) if labels else node).latex


def law_latex(law: Mixture) -> str:
    parts = []
    for weight, shape in law.parts:
        part = n.call(type(shape).__name__, [_tex(each) for each in vars(shape).values()])
        parts.append(part if weight == ONE else n.product([_tex(weight), part]))
    return n.total(parts[0], [("+", part) for part in parts[1:]]).latex


def _tex(node: t.Node) -> Tex:
    return _statement(node) if isinstance(node, t.Statement) else _term(node)


def _is_negative(term: t.Term) -> bool:
    lead = term.factors[0] if isinstance(term, t.Mul) else term
    return isinstance(lead, t.Num) and lead.value < 0


def _signed(term: t.Term) -> tuple[str, Tex]:
    return ("-", _term(neg(term))) if _is_negative(term) else ("+", _term(term))


def _term(term: t.Term) -> Tex:
    match term:
        case t.Num(value):
            return n.number(value)
        case t.Pi():
            return n.name("pi")
        case t.Infinity():
            return n.name("oo")
        case t.Undefined():
            return n.name("undefined")
        case t.Var(name):
            return n.name(name)
        case t.Add((first, *rest)):
            return n.total(_term(first), map(_signed, rest))
        case t.Mul() if _is_negative(term):
            return n.negative(_term(neg(term)))
        case t.Mul((t.Num(value), *rest)) if isinstance(over := mul(*rest), t.Div):
            top, bottom = (t.Num(Fraction(part)) for part in value.as_integer_ratio())
            return n.quotient(_term(mul(top, over.top)), _term(mul(bottom, over.bottom)))
        case t.Mul(factors):
            return n.product([_term(factor) for factor in factors])
        case t.Div(dividend, divisor):
            return n.quotient(_term(dividend), _term(divisor))
        case t.Pow(base, exponent) if exponent == HALF:
            return _call("sqrt", base)
        case t.Pow(base, exponent):
            return n.power(_term(base), _term(exponent))
        case t.If():
            return _cases(term)
    return _applied(term)


def _call(name: str, *arguments: t.Term, primes: int = 0) -> Tex:
    return n.call(name, [_term(each) for each in arguments], primes)


def _cases(term: t.Term) -> Tex:
    rows = []
    while isinstance(term, t.If):
        rows.append((_term(term.then), _statement(term.test)))
        term = term.otherwise
    return n.cases(rows, _term(term))


def _applied(term: t.Term) -> Tex:
    match term:
        case t.Call(function, argument):
            return _call(function, argument)
        case t.Min(left, right) | t.Max(left, right):
            return _call(type(term).__name__.lower(), left, right)
        case t.Cost(owner, l, threshold):
            return _call(with_group("c", owner), l, threshold)
        case t.Apply(name, arguments):
            return _call(name, *arguments)
        case t.Rate(law, at):
            return _call(with_group("rate", law), at)
        case t.Mean(law, positives, variable, body):
            name = with_group("E_pos" if positives else "E", law)
            if "l" in free(term):
                return n.mean(name, _term(body), variable)
            return n.mean(name, _term(substitute(body, {variable: t.Var("l")})))
        case t.Integral(variable, body, lower, upper):
            return n.integral(_term(body), variable, _term(lower), _term(upper))
        case t.Derivative(variable, t.Apply(name, (t.Var(argument),)), at) if argument == variable:
            return _call(name, at, primes=1)
        case t.Derivative(variable, body, t.Var(x)) if x == variable or x not in free(body):
            return n.derivative(_term(substitute(body, {variable: t.Var(x)})), x)
        case t.Derivative(variable, body, at):
            return n.derivative(_term(body), variable, _term(at))
        case t.Sup(variable, condition) | t.Inf(variable, condition):
            return n.bound(type(term).__name__.lower(), [n.name(variable)], _statement(condition))
    raise AssertionError(term)


def _chains(parts: Sequence[t.Statement]) -> list[Tex]:
    """Each part, with `a < b` and `b < c` joined into `a < b < c`."""
    runs = [[part] for part in parts[:1]]
    for pair in pairwise(parts):
        match pair:
            case t.Compare("<" | "<=", _, x), t.Compare("<" | "<=", y, _) if x == y:
                runs[-1].append(pair[1])
            case _, part:
                runs.append([part])
    return [_chain(run) for run in runs]


def _chain(run: Sequence[t.Statement]) -> Tex:
    links = [link for link in run if isinstance(link, t.Compare)]
    if not links:
        return _statement(run[0])
    return n.chain(_term(links[0].left), [(link.relation, _term(link.right)) for link in links])


def _statement(statement: t.Statement) -> Tex:
    match statement:
        case t.Truth(value):
            return n.name("true" if value else "false")
        case t.Compare():
            return _chain([statement])
        case t.Defined(term):
            return _call("defined", term)
        case t.Continuous(variables, t.Cost(owner, t.Var(l), t.Var(u))) if variables == (l, u):
            return _call("continuous", t.Var(with_group("c", owner)))
        case t.Continuous(variables, t.Apply(name, given)) if given == tuple(map(t.Var, variables)):
            return _call("continuous", t.Var(name))
        case t.Continuous(variables, body):
            mapping = rf"{', '.join(map(n.symbol, variables))} \mapsto {_term(body).latex}"
            return n.call("continuous", [Tex(mapping)])
        case t.Not(inner):
            return n.negation(_statement(inner))
        case t.And(parts):
            chains = _chains(parts)
            return n.connected(Level.AND, chains) if len(chains) > 1 else chains[0]
        case t.Or(parts):
            return n.connected(Level.OR, [_statement(part) for part in parts])
        case t.Implies(premise, consequence):
            return n.connected(Level.IMPLIES, [_statement(premise), _statement(consequence)])
        case t.Iff(left, right):
            return n.connected(Level.IFF, [_statement(left), _statement(right)])
        case t.Forall(variables, limits, body) | t.Exists(variables, limits, body):
            shown = [part for part in conjuncts(limits) if not isinstance(part, t.Defined)]
            bare = [n.name(x) for x in variables if not any(x in free(part) for part in shown)]
            kind = type(statement).__name__.lower()
            return n.quantified(kind, [*bare, *_chains(shown)], _statement(body))
