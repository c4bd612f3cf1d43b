"""sympy expressions as plain text and as LaTeX, in the order in which a person would write them.

The text of an explicit formula reads back in the claim language.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._core import latex_notation as latex_notation
from verify._core.latex_notation import Level, Tex
from verify._derive.derivation import Printed
from verify._derive.sympy_extensions import Indicator, Jumps, Stieltjes, is_cost
from verify._symbolic.bridge import Expr

_RELATIONS = {"<": "<", "<=": "≤", "==": "=", "!=": "≠"}
_CONSTANTS = {
    sp.pi: ("pi", r"\pi "),
    sp.E: ("exp(1)", "e"),
    sp.oo: ("oo", r"\infty "),
    sp.nan: ("undefined", r"\text{undefined}"),
    sp.zoo: ("undefined", r"\text{undefined}"),
}


@dataclass(frozen=True)
class _Rendered:
    """The two forms. `level` is how tightly the text's outermost operator binds."""

    text: str
    tex: Tex
    level: Level = Level.ATOM

    def within(self, level: Level) -> str:
        return self.text if self.level >= level else f"({self.text})"


def formula(expr: Expr) -> Printed:
    whole = _print(expr)
    if expr.is_Add:
        first, rest = _signed(expr)
        texts = [first.within(Level.SUM), *(_joined(sign, term) for sign, term in rest)]
        latex = [first.tex.within(Level.SUM)]
        latex += [f"{sign} {term.tex.within(Level.PRODUCT)}" for sign, term in rest]
    else:
        cases = isinstance(expr, sp.Piecewise) and not _is_indicator(expr)
        texts, latex = _case_lines(expr) if cases else [whole.text], [whole.tex.latex]
    return Printed(expr, tuple(texts), tuple(latex))


def text(expr: Expr) -> str:
    return _print(expr).text


def _print(expr: Expr) -> _Rendered:
    if expr in _CONSTANTS:
        return _Rendered(_CONSTANTS[expr][0], Tex(_CONSTANTS[expr][1]))
    if not isinstance(expr, sp.Expr):
        return _condition(expr)
    if is_negative(expr):
        if (turned := without_leading_minus(expr)) is not None:
            return _print(turned)
        size = _print(-expr)
        return _Rendered(
            f"−{size.within(Level.PRODUCT)}", latex_notation.negative(size.tex), Level.SUM
        )
    match expr:
        case sp.Rational():
            level = Level.ATOM if expr.is_Integer else Level.PRODUCT
            return _Rendered(str(expr), latex_notation.number(Fraction(expr.p, expr.q)), level)
        case sp.Symbol():
            return _Rendered(expr.name, latex_notation.name(expr.name))
        case sp.Add():
            first, rest = _signed(expr)
            line = " ".join([first.within(Level.SUM), *(_joined(*each) for each in rest)])
            return _Rendered(
                line, latex_notation.total(first.tex, [(s, x.tex) for s, x in rest]), Level.SUM
            )
        case sp.Mul() | sp.Pow():
            return _quotient(expr)
        case sp.Piecewise():
            return _cases(expr)
        case Indicator():
            return _indicator(_print(expr.args[0]))
        case sp.Limit():
            return _limit(expr)
        case sp.Derivative() | sp.Subs():
            return _derivative(expr)
        case Stieltjes() | sp.Integral() | Jumps():
            return _over_people(expr)
    return _applied(expr, [_print(each) for each in expr.args])


def _signed(total: Expr) -> tuple[_Rendered, list[tuple[str, _Rendered]]]:
    first, *rest = summands(total)
    return _print(first), [("-", _print(-x)) if is_negative(x) else ("+", _print(x)) for x in rest]


def _joined(sign: str, term: _Rendered) -> str:
    return f"{sign.replace('-', '−')} {term.within(Level.PRODUCT)}"


def _quotient(expr: Expr) -> _Rendered:
    top, bottom, operators = factors(expr)
    parts = [_power(each) for each in top]
    if bottom:
        over, under = _product(parts), _product([_power(each) for each in bottom])
        line = f"{over.within(Level.PRODUCT)}/{under.within(Level.POWER)}"
        parts = [_Rendered(line, latex_notation.quotient(over.tex, under.tex), Level.PRODUCT)]
    return _product([*parts, *map(_print, operators)])


def _product(parts: Sequence[_Rendered]) -> _Rendered:
    if len(parts) < 2:
        return parts[0] if parts else _print(sp.S.One)
    line = "·".join(part.within(Level.PRODUCT) for part in parts)
    return _Rendered(line, latex_notation.product([part.tex for part in parts]), Level.PRODUCT)


def _power(expr: Expr) -> _Rendered:
    if not expr.is_Pow:
        return _print(expr)
    base, exponent = _print(expr.base), _print(expr.exp)
    if expr.exp == sp.S.Half:
        return _Rendered(f"sqrt({base.text})", latex_notation.call("sqrt", [base.tex]))
    line = f"{base.within(Level.ATOM)}^{exponent.within(Level.ATOM)}"
    return _Rendered(line, latex_notation.power(base.tex, exponent.tex), Level.POWER)


def _applied(
    expr: Expr, arguments: Sequence[_Rendered], primes: int = 0, name: str = ""
) -> _Rendered:
    name = name or expr.func.__name__
    if not isinstance(expr, AppliedUndef):
        name = name.lower()
    if isinstance(expr, sp.Min | sp.Max):
        arguments = sorted(arguments, key=lambda each: each.text[0].isdigit())
    if hasattr(expr, "bare"):
        return _Rendered(name + "′" * primes, latex_notation.name(name, primes))
    line = f"{name}{'′' * primes}({', '.join(each.text for each in arguments)})"
    if latex_notation.is_mean(name) and len(arguments) == 1:
        return _Rendered(line, latex_notation.mean(name, arguments[0].tex))
    return _Rendered(line, latex_notation.call(name, [each.tex for each in arguments], primes))


def _limit(limit: Expr) -> _Rendered:
    """`c(t⁻, t)` where the variable is one argument of a function, and else in full."""
    body, variable, point, side = limit.args
    place, mark = _print(point), "⁺" if str(side) == "+" else "⁻"
    near = _Rendered(
        place.within(Level.ATOM) + mark, latex_notation.power(place.tex, Tex(str(side)))
    )
    if (call := _call_with(body, {variable: near})) is not None:
        return call
    inside, name = _print(body), _print(variable)
    latex = rf"\lim_{{{name.tex.latex} \to {near.tex.latex}}} {inside.tex.within(Level.PRODUCT)}"
    return _Rendered(
        f"lim[{name.text} → {near.text}]({inside.text})", Tex(latex_notation.fenced(latex))
    )


def _call_with(expr: Expr, values: Mapping[Expr, _Rendered]) -> _Rendered | None:
    """A function or one of its derivatives, if each variable is just one of its arguments."""
    call, varied = (expr.expr, expr.variables) if isinstance(expr, sp.Derivative) else (expr, ())
    if not isinstance(call, AppliedUndef):
        return None
    for each in (*values, *varied):
        if [argument for argument in call.args if argument.has(each)] != [each]:
            return None
    arguments = [values.get(each) or _print(each) for each in call.args]
    if len(call.args) == 1 or not varied:
        return _applied(call, arguments, len(varied))
    name = call.func.__name__
    slots = sorted(call.args.index(each) for each in varied)
    letters = "".join("lt"[slot] if is_cost(call) else str(slot + 1) for slot in slots)
    return _applied(call, arguments, name=f"{name}_{letters}")


def _derivative(expr: Expr) -> _Rendered:
    if isinstance(expr, sp.Subs):
        points = dict(zip(expr.variables, map(_print, expr.point), strict=True))
        if call := _call_with(expr.expr, points):
            return call
        inside = _print(expr.expr)
        places = [_print(sp.Eq(*x, evaluate=False)) for x in zip(*expr.args[1:], strict=True)]
        below = ", ".join(place.tex.latex for place in places)
        latex = latex_notation.unbroken(rf"\left. {inside.tex.latex} \right\rvert_{{{below}}}")
        line = f"({inside.text} at {', '.join(place.text for place in places)})"
        return _Rendered(line, Tex(latex, Level.POWER))
    if call := _call_with(expr, {}):
        return call
    result = _print(expr.expr)
    for variable in expr.variables:
        line = f"∂/∂{text(variable)} {result.within(Level.ATOM)}"
        result = _Rendered(line, latex_notation.derivative(result.tex, text(variable)), Level.SUM)
    return result


def _over_people(expr: Expr) -> _Rendered:
    variable, *ends = expr.limits[0] if isinstance(expr, sp.Integral) else expr.args[1:4]
    body, name, (lower, upper) = _print(expr.args[0]), text(variable), map(_print, ends)
    if isinstance(expr, Jumps):
        stretch = latex_notation.chain(
            lower.tex, [("<", latex_notation.name(name)), ("<", upper.tex)]
        )
        head = rf"\sum_{{\text{{jumps}}\;{latex_notation.unbroken(stretch.latex)}}}"
        line = f"Σ[jumps {lower.text} < {name} < {upper.text}]({body.text})"
        return _Rendered(line, Tex(f"{head} {body.tex.within(Level.PRODUCT)}", Level.PRODUCT))
    brackets, against = "()", _print(variable)
    if isinstance(expr, Stieltjes):
        brackets = "(["[expr.lower_closed] + ")]"[expr.upper_closed]
        against = _print(expr.cdf(variable))
        ends_latex = latex_notation.unbroken(f"{lower.tex.latex}, {upper.tex.latex}")
        head = rf"\int_{{{brackets[0]}{ends_latex}{brackets[1]}}}"
        latex = rf"{head} {body.tex.within(Level.PRODUCT)}\,\mathrm{{d}}{against.tex.latex}"
        tex = Tex(latex, Level.PRODUCT)
    else:
        tex = latex_notation.integral(body.tex, name, lower.tex, upper.tex)
    stretch_text = f"{brackets[0]}{lower.text}, {upper.text}{brackets[1]}"
    line = f"∫{stretch_text} {body.within(Level.PRODUCT)} d{against.text}"
    return _Rendered(line, tex, Level.PRODUCT)


def _indicator(test: _Rendered) -> _Rendered:
    return _Rendered(f"1[{test.text}]", latex_notation.cases([(Tex("1"), test.tex)], Tex("0")))


def _is_indicator(cases: Expr) -> bool:
    return [value for value, _ in cases.args] == [1, 0] and cases.args[1].cond is sp.true


def _rows(cases: Expr) -> tuple[list[tuple[_Rendered, _Rendered]], _Rendered]:
    rows = [(_print(value), _print(test)) for value, test in cases.args if test is not sp.true]
    otherwise = cases.args[-1].expr if len(rows) < len(cases.args) else sp.nan
    if isinstance(otherwise, sp.Piecewise):
        more, last = _rows(otherwise)
        return rows + more, last
    return rows, _print(otherwise)


def _case_lines(cases: Expr) -> list[str]:
    rows, otherwise = _rows(cases)
    lines = [f"{value.within(Level.SUM)} if {test.text}" for value, test in rows]
    return [lines[0], *(f"else {line}" for line in [*lines[1:], otherwise.text])]


def _cases(cases: Expr) -> _Rendered:
    rows, otherwise = _rows(cases)
    if _is_indicator(cases):
        return _indicator(rows[0][1])
    tex = latex_notation.cases([(value.tex, test.tex) for value, test in rows], otherwise.tex)
    return _Rendered(" ".join(_case_lines(cases)), tex, Level.LOOSE)


def _condition(test: Expr) -> _Rendered:
    match test:
        case sp.Gt() | sp.Ge():
            return _condition(test.reversed)
        case sp.Rel():
            left, right = _print(test.lhs), _print(test.rhs)
            line = f"{left.within(Level.SUM)} {_RELATIONS[test.rel_op]} {right.within(Level.SUM)}"
            return _Rendered(
                line, latex_notation.chain(left.tex, [(test.rel_op, right.tex)]), Level.COMPARE
            )
        case sp.And() | sp.Or():
            level = Level.AND if isinstance(test, sp.And) else Level.OR
            parts = [_condition(each) for each in test.args]
            line = f" {level.name.lower()} ".join(part.within(level) for part in parts)
            return _Rendered(
                line, latex_notation.connected(level, [part.tex for part in parts]), level
            )
    # What is left is a negation, an equivalence or a choice between conditions.
    return _condition(test.to_nnf(simplify=False))


_OPERATORS = (Stieltjes, sp.Integral, Jumps)


def is_negative(term: Expr) -> bool:
    """Whether the term is written with a minus sign in front."""
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def summands(total: Expr) -> list[Expr]:
    """A sum's terms in order: boundary terms, integrals from left to right, then jumps. A positive
    term leads, as in `t − l`."""
    terms = sorted(total.as_ordered_terms(), key=_term_order)
    alike = [term for term in terms if _term_order(term) == _term_order(terms[0])]
    lead = next((term for term in alike if not is_negative(term)), terms[0])
    return [lead, *(term for term in terms if term != lead)]


def without_leading_minus(product: Expr) -> Expr | None:
    """`(2m − 1)·x` for `−(1 − 2m)·x`, if some factor is a difference."""
    for factor in sp.Mul.make_args(product):
        if factor.is_Add and any(map(is_negative, factor.args)):
            rest = (each for each in sp.Mul.make_args(-product) if each != factor)
            return sp.Mul(-factor, *rest, evaluate=False) if factor in (-product).args else None
    return None


def factors(product: Expr) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """A product's numerator, its denominator, and the integrals and sums that follow."""
    top, bottom, operators = [], [], []
    for factor in sorted(product.as_ordered_factors(), key=_factor_order):
        if factor.is_Rational:
            top += [sp.Integer(factor.p)] * (factor.p != 1)
            bottom += [sp.Integer(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and is_negative(factor.exp):
            bottom.append(factor.base**-factor.exp)
        elif isinstance(factor, _OPERATORS):
            operators.append(factor)
        else:
            top.append(factor)
    if any(each.has(*_OPERATORS) for each in bottom):
        return [*top, *operators], bottom, []
    return top, bottom, operators


def _term_order(term: Expr) -> tuple[object, ...]:
    starts = [each.lower for each in term.atoms(Stieltjes)]
    starts += [each.limits[0][1] for each in term.atoms(sp.Integral)]
    at_bottom = any(str(x.args[3]) == "+" and x.args[2].is_number for x in term.atoms(sp.Limit))
    further_up = not all(start.is_number for start in starts)
    subtracted = is_negative(term) and term.has(sp.Limit, *_OPERATORS)
    # The terms of G(u) stay together, and come before those of G(t).
    names = [x.name for each in term.atoms(Stieltjes) for x in each.free_symbols]
    threshold = [-ord(letter) for letter in max(names, default="")]
    return term.has(Jumps), bool(starts), further_up, at_bottom, threshold, subtracted


def _factor_order(factor: Expr) -> tuple[bool, bool, bool, bool]:
    """Numbers, then plain formulas, then costs, and distribution functions last."""
    calls = [each for each in factor.atoms(AppliedUndef) if not hasattr(each, "bare")]
    of_law = any(hasattr(each, "of_law") for each in calls)
    return not factor.is_number, of_law, bool(calls), bool(calls) and not factor.is_Pow
