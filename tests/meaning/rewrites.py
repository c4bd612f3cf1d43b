"""Other ways to write a claim that say the same. Each takes a file's keys and gives new ones."""

import re
import zlib
from dataclasses import replace
from fractions import Fraction
from functools import partial

from tests.meaning.layout import everywhere, groups_of
from tests.meaning.writing import parse, parse_definition, substituted, with_parts, written
from verify._language.syntax import (
    Bounded,
    Call,
    Chain,
    Conditional,
    Logic,
    Name,
    Negative,
    Number,
    Product,
    Quantifier,
    Sum,
    names,
)

_MEAN = re.compile(r"(E|P|Var|Cov)(_\w+)?")
_STATEMENTS = ("assume", "conclude")
_MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OF_TWO = r"\b(G|disadvantaged_in_features|\w+_order_dominance|\w+_order)\b"
_LAWS = ("population", "positives")
_OF_SCORES = re.compile(r"(B|S|U|F|G|c|rate)(_\w+)?")
_SCORE = re.compile(r"l|lo|hi|(tau_0|tau_star|quantile)(_\w+)?")
# These are tied to the scale in ways that no change of their arguments undoes.
_TIED_TO_THE_SCALE = r"< l <|\b(nash|tau_N|diff|rises|C(_\w+)?['),]|functions|hints|data|features)"
_ON_PAPER = {
    r"\bforall\b": ("∀", "for all"),
    r"\bexists\b": ("∃",),
    r" in ": (" ∈ ", " in "),
    r"\band\b": ("∧",),
    r"\bor\b": ("∨",),
    r"\bnot\b": ("¬",),
    r"\bimplies\b": ("⇒", "=>"),
    r"\biff\b": ("⇔",),
    r"<=": ("⩽", "<="),
    r">=": ("⩾", ">="),
    r"\*": ("·", "*"),
    r"\boo\b": ("∞",),
    r"\bpi\b": ("π",),
    r"\bl\b": ("ℓ", "ℓ", "l"),
    r"\bPhi\b": ("Φ",),
    r"\blog\b": ("ln",),
    r"\btau_0": ("τ₀", "τ_0"),
    r"\btau_(?=star|N)": ("τ_",),
    r"\^2(?![\d.^])": ("²",),
    r"\^3(?![\d.^])": ("³",),
    r"\^-1(?![\d.^])": ("⁻¹",),
}


def _texts(value, change):
    if isinstance(value, dict):
        return {key: _texts(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_texts(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _statements(document, change):
    def changed(text):
        return written(change(parse(text)))

    return document | {x: _texts(document[x], changed) for x in _STATEMENTS if x in document}


def _formulas(document, change):
    """`change` takes each statement and definition's body as a tree."""

    def changed(text):
        return f"{text.partition(' = ')[0]} = {written(change(parse_definition(text).body))}"

    defined = {"define": list(map(changed, document["define"]))} if "define" in document else {}
    return _statements(document, change) | defined


def _bodies(change):
    """A rewrite of every node in a statement, from the leaves up, that leaves ranges alone."""

    def visit(node):
        ranges = {"ranges": node.ranges} if hasattr(node, "ranges") else {}
        return change(replace(with_parts(node, visit), **ranges))

    return lambda document: _statements(document, visit)


def _keys(document, key, template):
    """The document with each formula under `key`, a group's too, put into a template."""

    def changed(keys):
        return keys | {key: template.format(keys[key])} if keys.get(key, "any") != "any" else keys

    return everywhere(document, changed)


def renamed(document):
    new = {"u": "eps", "z": "u", "w": "λ", "phi": "psi", "C": "Charge", "K": "M", "fine": "ok"}
    new |= {"theta": "σ"}

    def keys_renamed(value):
        if not isinstance(value, dict):
            return value
        return {new.get(key, key): keys_renamed(each) for key, each in value.items()}

    found = _texts(document, lambda x: re.sub(r"\b[^\W_]+", lambda w: new.get(w[0], w[0]), x))
    return keys_renamed(found)


def _regrouped(document, new):
    """The groups under `[groups.NAME]`, with the names and in the order that `new` has."""
    rest = {key: value for key, value in document.items() if key not in ("a", "b", "groups")}
    pattern = rf"(?<![^\W_])({'|'.join(sorted(new, key=len, reverse=True))})\b"
    change = partial(re.sub, pattern, lambda found: new[found[0]])
    groups = {}
    for name in new:
        keys = groups_of(document)[name]
        label = {"name": keys.get("name", name)} if "data" in document else {}
        groups[new[name]] = _texts(keys, change) | label
    return _texts(rest, change) | {"groups": groups}


def groups_renamed(document):
    """Each takes the next one's name, unless the claim needs those called a and b."""
    names = list(groups_of(document))
    others = names if re.search(_OF_TWO, str(document)) else [*names[1:], *names[:1]]
    return _regrouped(document, dict(zip(names, others, strict=True))) if names else document


def groups_reordered(document):
    names = list(groups_of(document))
    first = names[:1] if "'same'" in str(document) else []
    order = [*first, *reversed(names[len(first) :])]
    return document if order == names else _regrouped(document, {x: x for x in order})


def inlined(document):
    """Outside means, where `c` is the person's, and where no variable would be captured."""
    texts = [*document.get("define", ()), "B(h) = E_pos(c(l, h))", "F(h) = P_pos(l <= h)"]
    texts = texts[:-2] if "features" in document else texts
    own = {each.name: each for each in map(parse_definition, texts)}

    def visit(node):
        if isinstance(node, Call) and (_MEAN.fullmatch(node.name) or node.primes):
            return node
        if isinstance(node, Call | Name) and (found := own.get(node.name)):
            arguments = getattr(node, "arguments", ())
            is_plain = not re.search(r":|integral|diff|sum|_one", written(found.body))
            is_plain &= all(isinstance(x, Name) or not any(names(x)) for x in arguments)
            if is_plain and len(arguments) == len(found.arguments):
                return substituted(found.body, dict(zip(found.arguments, arguments, strict=True)))
        return with_parts(node, visit)

    return _statements(document, visit)


def _moved(node):
    if not isinstance(node, Chain) or node.operators[1:]:
        return node
    if isinstance(node.operands[0], Name) and re.fullmatch(r"[gj]\d*", node.operands[0].name):
        return node  # A group is no number.
    left, right = (written(each, 8) for each in node.operands)
    if set(names(node.operands[1])) <= {"alpha", "p", "k"} and "/" not in right:
        return parse(f"{left} - {right} {node.operators[0]} 0")
    return parse(f"1 - {left} {_MIRROR[node.operators[0]]} 1 - {right}")


def _mirrored(node):
    if not isinstance(node, Chain):
        return node
    return Chain(0, node.operands[::-1], tuple(_MIRROR[each] for each in node.operators[::-1]))


def _nested(node):
    match node:
        case Conditional(_, then, Logic(_, "and", (one, other)), otherwise):
            return Conditional(0, Conditional(0, then, other, otherwise), one, otherwise)
        case Conditional(_, then, test, otherwise):
            return Conditional(0, node, test, otherwise)
        case Quantifier(_, word, (Chain(_, (low, x, z, high), (one, two, three)),), body):
            inner = Quantifier(0, word, (Chain(0, (x, z, high), (two, three)),), body)
            return Quantifier(0, word, (Chain(0, (low, x, high), (one, two)),), inner)
    return node


def _dual(node):
    match node:
        case Quantifier(_, word, ranges, body):
            other = "exists" if word == "forall" else "forall"
            return Logic(0, "not", (Quantifier(0, other, ranges, Logic(0, "not", (body,))),))
        case Bounded(_, "maximum" | "minimum" as word, ranges, body):
            other = "minimum" if word == "maximum" else "maximum"
            return Negative(0, Bounded(0, other, ranges, Negative(0, body)))
        case Logic(_, "implies", (one, other)):
            return Logic(0, "or", (Logic(0, "not", (one,)), other))
        case Conditional(_, then, test, otherwise):
            return Conditional(0, otherwise, Logic(0, "not", (test,)), then)
    return node


def duals(document):
    """A `forall` that covers a trait has no dual."""
    return document if "traits" in document else _bodies(_dual)(document)


def _spelt_out(node):
    match node:
        case Call(_, name, (test,)) if name[0] == "P" and _MEAN.fullmatch(name):
            return replace(parse(f"E{name[1:]}(1 if {written(test, 1)} else 0)"), given=node.given)
        case Call(_, name, (Name(_, "t" | "u" | "z" as x),), 1):
            return parse(f"diff({name}({x}), {x})")
        case Quantifier(_, word, (Chain(_, (_, Name(_, x), _)) as limits,), body):
            joined = Logic(0, "implies" if word == "forall" else "and", (limits, body))
            return Quantifier(0, word, (parse(f"-oo < {x} < oo"),), joined)
    return node


def rate_respelt(document):
    if "data" in document or "features" in document:
        return document
    if "scores" in document:
        return _keys(document, "rate", "({})*(l^2 + 1)/(l^2 + 1)")
    # A statement may call the rate at 0, where l/l would make it another function.
    is_called = re.search(
        r"\brate(_\w+)?\(", str([document.get(x) for x in (*_STATEMENTS, "define")])
    )
    factor = "(l + 1000)" if is_called else "l"
    return _keys({"rate": "l"} | document, "rate", f"({{}})*{factor}/{factor}")


def other_signs(document):
    signs = {"<=": "≤", ">=": "≥", "!=": "≠", "^": "**", "*": "×", " - ": " − ", "1/2 ": "0.5 "}
    pattern = r"<=|>=|!=|\^|\*| - |(?<= )1/2 "
    changed = _texts(document, lambda text: re.sub(pattern, lambda x: signs[x[0]], text))
    return document | {x: changed[x] for x in (*_STATEMENTS, "cost", "define") if x in document}


def _with_intervals(node):
    match node := with_parts(node, _with_intervals):
        case Chain(_, (_, _, _), ("<" | "<=", "<" | "<=")):
            return replace(node, is_interval=True)
        case Call(_, "sqrt", (x,)):
            return Name(0, f"(√({written(x)}))")
    return node


def as_on_paper(document):
    def typed(text):
        for pattern, signs in _ON_PAPER.items():
            text = re.sub(pattern, signs[zlib.crc32(text.encode()) % len(signs)], text)
        return re.sub(r"(?<=[∀∃¬]) ", "", text)

    def changed(keys):
        formulas = (*_STATEMENTS, *_LAWS, "cost", "rate", "define", "parameters", "scores")
        return keys | {key: _texts(keys[key], typed) for key in formulas if key in keys}

    ranges = [written(_with_intervals(parse(each))) for each in document.get("parameters", ())]
    found = _formulas(document, _with_intervals) | ({"parameters": ranges} if ranges else {})
    return everywhere(found, changed)


def _new_score(node):
    match node:
        case Product(_, (Sum(_, (score, Number(_, 2)), ("-",)), Number(_, 3)), ("/",)):
            return score
    return parse(f"3*({written(node)}) + 2")


def _in_old_scores(node, also=()):
    """The same number, once each score x has become 3*x + 2."""
    node = with_parts(node, partial(_in_old_scores, also=also))
    name = node.name if isinstance(node, Name | Call) else ""
    if isinstance(node, Call) and _OF_SCORES.fullmatch(name):
        node = replace(node, arguments=tuple(map(_new_score, node.arguments)))
        return parse(f"{3**node.primes}*{written(node)}") if node.primes else node
    return parse(f"({written(node)} - 2)/3") if _SCORE.fullmatch(name) or name in also else node


def _stretched(law):
    match law:
        case Call(_, "Atom" | "Uniform", ends):
            return replace(law, arguments=tuple(map(_new_score, ends)))
        case Call(_, "Normal" | "Logistic", (centre, width)):
            return replace(law, arguments=(_new_score(centre), parse(f"3*({written(width)})")))
        case Call(_, "Exponential", (rate,)):
            return replace(law, arguments=(parse(f"({written(rate)})/3"),))
        case Call(_, "Density" | "Cdf"):
            return _in_old_scores(law)
    return with_parts(law, _stretched)


def rescaled(document):
    """Every score x becomes 3*x + 2, and the claim converts them back."""
    ends, text = [str(each) for each in document.get("scores", (0, 1))], str(document)
    is_fixed = "Beta" in text and "oo" in str(ends)
    own_rates = ["rate" in keys for keys in groups_of(document).values()]
    if is_fixed or re.search(_TIED_TO_THE_SCALE, text) or (own_rates and all(own_rates)):
        return document
    changes = {"cost": partial(_in_old_scores, also=("t",)), "rate": _in_old_scores}
    changes |= dict.fromkeys(_LAWS, _stretched)

    def changed(keys):
        return keys | {x: written(changes[x](parse(keys[x]))) for x in changes if x in keys}

    found = everywhere(document if "scores" in document else {"rate": "l"} | document, changed)
    scores = [x if "oo" in x else str(3 * Fraction(x) + 2) for x in ends]
    return _formulas(found, _in_old_scores) | {"scores": scores}


def unused_parts(document):
    spare = [*document.get("define", ()), "spare(x) = U(x) + 1"]
    functions = [*document.get("functions", ()), "idle(x) = x^3"]
    traits = {"traits": document.get("traits", {}) | {"luck": "Uniform(-1, 1)"}}
    traits = {} if "features" in document else traits
    return {"benefit": 1} | document | traits | {"define": spare, "functions": functions}


REWRITES = {
    "renaming": renamed,
    "renaming the groups": groups_renamed,
    "reordering the groups": groups_reordered,
    "changing the scale": rescaled,
    "typing as on paper": as_on_paper,
    "inlining a definition": inlined,
    "moving terms across a comparison": _bodies(_moved),
    "mirroring a comparison": _bodies(_mirrored),
    "nesting a guard": _bodies(_nested),
    "taking duals": duals,
    "spelling out a share, a slope or a range": _bodies(_spelt_out),
    "respelling a rate": rate_respelt,
    "respelling a cost": lambda document: _keys(document, "cost", "2*({})/2 + 0*t"),
    "respelling a cost with pi": lambda document: _keys(document, "cost", "pi*({})/pi"),
    "using other signs": other_signs,
    "giving unused parts": unused_parts,
}
