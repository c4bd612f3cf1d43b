"""Trees and laws as text in the claim language, with definitions folded back into their names."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from verify._core.build import HALF, ONE, TRUE, conjuncts, mul, neg, num
from verify._core.claim import Label
from verify._core.folding import fold
from verify._core.model import Mixture, Shape
from verify._core.terms import (
    Add,
    And,
    Apply,
    Call,
    Compare,
    Continuous,
    Cost,
    Defined,
    Derivative,
    Div,
    Exists,
    Forall,
    If,
    Iff,
    Implies,
    Inf,
    Infinity,
    Integral,
    Max,
    Mean,
    Min,
    Mul,
    Node,
    Not,
    Num,
    Or,
    Pi,
    Pow,
    Rate,
    Statement,
    Sup,
    Term,
    Truth,
    Undefined,
    Var,
)
from verify._core.tree import free, substitute

_LOOSE, _IFF, _IMPLIES, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _POWER, _ATOM = range(11)


def show(node: Node, labels: Sequence[Label] = ()) -> str:
    """A formula, constant or law's argument reads back as itself. Other trees are for reading."""
    return _text(fold(node, labels) if labels else node)


def show_law(law: Mixture) -> str:
    def shape_text(shape: Shape) -> str:
        return _call(type(shape).__name__, *vars(shape).values())

    return " + ".join(
        shape_text(shape) if weight == ONE else f"{_text(weight, _PRODUCT)}*{shape_text(shape)}"
        for weight, shape in law.parts
    )


def show_fraction(value: Fraction) -> str:
    # Decimal prints integers of any length, which str refuses.
    top, bottom = Decimal(value.numerator), Decimal(value.denominator)
    return f"{top}" if bottom == 1 else f"{top}/{bottom}"


def with_group(name: str, group: str) -> str:
    return f"{name}_{group}" if group else name


def _text(node: Node, at_least: int = _LOOSE) -> str:
    text, level = _statement(node) if isinstance(node, Statement) else _term(node)
    return text if level >= at_least else f"({text})"


def _call(name: str, *arguments: Node) -> str:
    return f"{name}({', '.join(map(_text, arguments))})" if arguments else name


def _is_negative(term: Term) -> bool:
    lead = term.factors[0] if isinstance(term, Mul) else term
    return isinstance(lead, Num) and lead.value < 0


def _term(term: Term) -> tuple[str, int]:
    match term:
        case Num(value):
            level = _SUM if value < 0 else _ATOM if value.denominator == 1 else _PRODUCT
            return show_fraction(value), level
        case Pi():
            return "pi", _ATOM
        case Infinity():
            return "oo", _ATOM
        case Undefined():
            return "0/0", _PRODUCT
        case Var(name):
            return name, _ATOM
        case Add((first, *rest)):
            signed = (
                f" - {_text(neg(each), _PRODUCT)}"
                if _is_negative(each)
                else f" + {_text(each, _SUM)}"
                for each in rest
            )
            return _text(first, _SUM) + "".join(signed), _SUM
        case Mul() if _is_negative(term):
            return f"-{_text(neg(term), _PRODUCT)}", _SUM
        case Mul((Num(Fraction(numerator=1, denominator=bottom)), *rest)) if bottom > 1:
            return _term(Div(mul(*rest), num(bottom)))
        case Mul((first, *rest)):
            return "*".join([_text(first, _PRODUCT), *(_text(f, _POWER) for f in rest)]), _PRODUCT
        case Div(top, bottom):
            return f"{_text(top, _PRODUCT)}/{_text(bottom, _POWER)}", _PRODUCT
        case Pow(base, exponent) if exponent == HALF:
            return _call("sqrt", base), _ATOM
        case Pow(base, exponent):
            return f"{_text(base, _ATOM)}^{_text(exponent, _ATOM)}", _POWER
        case If(test, then, otherwise):
            return f"{_text(then, _SUM)} if {_text(test, _IFF)} else {_text(otherwise)}", _LOOSE
    return _applied(term), _ATOM


def _applied(term: Term) -> str:
    match term:
        case Call(function, argument):
            return _call(function, argument)
        case Min(left, right) | Max(left, right):
            return _call(type(term).__name__.lower(), left, right)
        case Cost(owner, l, t):
            return _call(with_group("c", owner), l, t)
        case Apply(name, arguments):
            return _call(name, *arguments)
        case Rate(law, at):
            return _call(with_group("rate", law), at)
        case Mean(law, positives, variable, body):
            name = with_group("E_pos" if positives else "E", law)
            if "l" in free(term):
                return f"{name}({variable}: {_text(body)})"
            return _call(name, substitute(body, {variable: Var("l")}))
        case Integral(variable, body, lower, upper):
            return _call("integral", body, Var(variable), lower, upper)
        case Derivative(variable, Apply(name, (Var(argument),)), at) if argument == variable:
            return _call(f"{name}'", at)
        case Derivative(variable, body, Var(name)) if name == variable or name not in free(body):
            return _call("diff", substitute(body, {variable: Var(name)}), Var(name))
        case Derivative(variable, body, at):
            return f"(diff({_text(body)}, {variable}) at {variable} = {_text(at, _SUM)})"
        case Sup(variable, condition) | Inf(variable, condition):
            parts = conjuncts(condition)
            limits = [part for part in parts[:2] if _limits(part, variable)]
            rest = And(tuple(part for part in parts if part not in limits))
            head = _ranges(limits) or f"-oo < {variable} < oo"
            return f"{type(term).__name__.lower()}({head}: {_text(rest if rest.parts else TRUE)})"
    raise AssertionError(term)


def _limits(statement: Statement, variable: str) -> bool:
    match statement:
        case Compare("<" | "<=", left, right):
            return Var(variable) in (left, right)
    return False


def _chains(parts: Sequence[Statement], at_least: int) -> list[str]:
    """Each part's text, with `a < b` and `b < c` joined into `a < b < c`."""
    texts = [_text(part, at_least) for part in parts[:1]]
    for pair in pairwise(parts):
        match pair:
            case Compare("<" | "<=", _, x), Compare("<" | "<=" as relation, y, right) if x == y:
                texts[-1] += f" {relation} {_text(right, _SUM)}"
            case _, part:
                texts.append(_text(part, at_least))
    return texts


def _ranges(parts: Sequence[Statement]) -> str:
    return ", ".join(_chains([part for part in parts if not isinstance(part, Defined)], _COMPARE))


def _statement(statement: Statement) -> tuple[str, int]:
    match statement:
        case Truth(value):
            return "0 == 0" if value else "0 == 1", _COMPARE
        case Compare(relation, left, right):
            return f"{_text(left, _SUM)} {relation} {_text(right, _SUM)}", _COMPARE
        case Defined(term):
            return _call("defined", term), _ATOM
        case Continuous(variables, Cost(owner, Var(l), Var(t))) if variables == (l, t):
            return f"continuous({with_group('c', owner)})", _ATOM
        case Continuous(variables, Apply(name, given)) if given == tuple(map(Var, variables)):
            return f"continuous({name})", _ATOM
        case Continuous(variables, body):
            return f"continuous({', '.join(variables)}: {_text(body)})", _ATOM
        case Not(inner):
            return f"not {_text(inner, _ATOM)}", _NOT
        case And(parts):
            return " and ".join(_chains(parts, _NOT)), _AND
        case Or(parts):
            return " or ".join(_text(part, _AND) for part in parts), _OR
        case Implies(premise, consequence):
            return f"{_text(premise, _OR)} implies {_text(consequence, _IMPLIES)}", _IMPLIES
        case Iff(left, right):
            return f"{_text(left, _IMPLIES)} iff {_text(right, _IMPLIES)}", _IFF
        case Forall(variables, limits, body) | Exists(variables, limits, body):
            unlimited = [f"-oo < {name} < oo" for name in variables if name not in free(limits)]
            head = ", ".join(filter(None, [*unlimited, _ranges(conjuncts(limits))]))
            return f"{type(statement).__name__.lower()} {head}: {_text(body)}", _LOOSE
