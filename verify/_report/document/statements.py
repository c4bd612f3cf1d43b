"""A claim's statements and definitions, in words and in mathematics.

The glossary of built-in names is for display only: their definitions are what is checked.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from verify._core.claim import Claim
from verify._core.latex_notation import BREAK, CLAUSE, applied, name
from verify._core.names import split_group, with_group
from verify._core.printing import show_fraction
from verify._language import syntax as s
from verify._language.document import PAYOFFS, Section
from verify._language.parser import parse, parse_definition
from verify._report.scope import domain, interval
from verify._report.typeset.inline import Line, Math, joined
from verify._report.typeset.surface import Typesetter

MEASURES = {
    "base_rate": "the share of positives",
    "F": "the distribution function of the positives",
    "F_all": "the distribution function of the whole population",
    "B": "the social burden",
    "B_all": "the burden on the whole population",
    "S": "the surplus of the positives",
    "S_all": "the surplus of the whole population",
    "U": "1 less the mean penalty, which by default is the accuracy",
    "G": "the social gap",
    "tau_0": "the best threshold when nobody moves",
    "tau_star": "the Stackelberg threshold",
    "tau_N": "the lowest Nash threshold",
    "quantile": "the least point at which a function reaches a level",
    "Phi": "the standard normal distribution function",
    "share": "the group's share of the people",
    "nash": "the test for a Nash equilibrium",
    "equivalent_threshold": "the least likelihood that the classifier accepts",
    "classifier_burden": "the classifier's social burden",
    "classifier_accuracy": "the classifier's accuracy",
}

PROPERTIES = {
    "increasing": "is strictly increasing",
    "nondecreasing": "never falls",
    "decreasing": "is strictly decreasing",
    "nonincreasing": "never rises",
    "quasiconcave": "is quasiconcave",
    "convex": "is convex",
    "concave": "is concave",
    "continuous": "is continuous",
}

_OF_A_GROUP = ("c", "F_all")
_ONE = s.Number(0, Fraction(1), "1")


@dataclass(frozen=True)
class StatementWriter:
    """Writes the statements of one claim. `constants` are the built-in names that are replaced by
    their numbers, such as `lo` where it is 0, or a penalty that the claim never set."""

    typesetter: Typesetter
    constants: Mapping[str, s.Syntax]
    definitions: Mapping[str, s.Definition]
    claim: Claim

    @staticmethod
    def of(claim: Claim) -> "StatementWriter":
        file = Section.of(claim)
        texts = (place.text for key in ("define", "functions") for place in file.formulas(key))
        own = {*claim.parameters, *(parse_definition(text).name for text in texts)}
        lowest, highest = (parse(show_fraction(end)) for end in claim.model.span)
        constants = {"lo": lowest, "hi": highest, **{x: _ONE for x in PAYOFFS if x not in file}}
        used = map(parse_definition, claim.source.definitions)
        return StatementWriter(
            Typesetter(own),
            {key: value for key, value in constants.items() if key not in own},
            {each.name: each for each in used},
            claim,
        )

    def latex(self, node: s.Syntax) -> str:
        return self.typesetter.tex(_filled(node, self.constants)).latex

    def definition(self, definition: s.Definition) -> str:
        head = name(definition.name).latex
        if definition.arguments:
            head = applied(head, [name(each) for each in definition.arguments]).latex
        if definition.body is None:
            return head
        constants = {k: v for k, v in self.constants.items() if k not in definition.arguments}
        body = self.typesetter.tex(_filled(definition.body, constants)).latex
        if _is_statement(definition.body):
            return rf"{head} \;\equiv{{}}{CLAUSE}{body}"
        return f"{head} {BREAK}= {body}"

    def meaning(self, text: str, glossary: Mapping[str, str] = MEASURES) -> Line | None:
        """What a built-in name means, with its group if it has one."""
        stem, group = split_group(text, self.claim.groups)
        if stem not in glossary or {text, stem}.intersection(self.typesetter.own):
            return None
        return (glossary[stem], (" in group ", Math(name(group).latex)) if group else ())

    def named_in(self, formulas: Iterable[s.Syntax]) -> Iterator[str]:
        """The names that are left in the formulas' words, and in those names' definitions."""
        waiting, seen = list(formulas), set[str]()
        for formula in waiting:
            for text in (each for each in s.names(formula) if each not in seen):
                seen.add(text)
                stem = (
                    text if text in self.typesetter.own else split_group(text, self.claim.groups)[0]
                )
                if (body := self._condition(text)) is None and not self.meaning(text, PROPERTIES):
                    yield text
                    body = self.definitions[stem].body if stem in self.definitions else None
                waiting += [body] if body and stem != "tau_0" else []

    def _condition(self, text: str) -> s.Syntax | None:
        """What a built-in condition, such as `outcome_monotonic_b`, says."""
        stem, group = split_group(text, self.claim.groups)
        found = self.definitions.get(stem)
        if not found or found.arguments or not found.body or not _is_statement(found.body):
            return None
        if {text, stem}.intersection(self.typesetter.own):
            return None

        def in_group(node: s.Syntax) -> s.Syntax:
            match node:
                case s.Name(_, x) | s.Call(_, x) if x in _OF_A_GROUP or self._condition(x):
                    return replace(node, name=with_group(x, group))
                case s.Logic(_, "and", (usual, s.Logic(_, "implies", (s.Name(), extra)))):
                    has_table = self.claim.provenance is not None
                    return replace(node, parts=(usual, extra)) if has_table else usual
            return node

        return _rewritten(found.body, in_group)

    def _property(self, text: str, subject: str) -> Line:
        where = domain(self.claim, subject).replace("oo", r"\infty")
        if split_group(subject, self.claim.groups)[0] == "c" and subject not in self.typesetter.own:
            span = self.claim.model.span
            sides = interval(span, open_below=not span.is_closed), interval(span)
            where = r" \times ".join(sides).replace("oo", r"\infty")
        return (Math(name(subject).latex), f" {PROPERTIES[text]} on ", Math(where))

    def words(self, node: s.Syntax) -> Line:
        """A statement as a sentence. Only its comparisons stay as formulas."""
        match node:
            case s.Name(_, text) if condition := self._condition(text):
                return self.words(condition)
            case s.Call(_, text, (s.Name(_, subject),)) if self.meaning(text, PROPERTIES):
                return self._property(text, subject)
            case s.Quantifier(_, "forall", ranges, s.Chain() as body):
                over = joined((Math(self.latex(each)) for each in ranges), " and ")
                return (self.words(body), " for all ", over)
            case s.Logic(_, "and", parts) if not any(isinstance(x, s.Logic) for x in parts):
                is_plain = all(isinstance(each, s.Chain) for each in parts)
                commas = (", ", " and ") if is_plain else ("; ", "; and ")
                return joined(map(self.words, parts), commas[0], last=commas[1])
            case s.Quantifier(_, kind, ranges, body):
                lead = "for all " if kind == "forall" else "for some "
                over = joined((Math(self.latex(each)) for each in ranges), " and ")
                return (lead, over, ", ", self.words(body))
            case s.Logic(_, "not", (part,)):
                return ("it is false that ", self._part(part))
            case s.Logic(_, "implies", (premise, consequence)):
                return ("if ", self._part(premise, "and"), ", then ", self.words(consequence))
            case s.Logic(_, "iff", parts):
                return joined((self._part(part) for part in parts), " exactly when ")
            case s.Logic(_, operator, parts):
                return joined((self._part(part) for part in parts), f" {operator} ")
        return Math(self.latex(node))

    def _part(self, node: s.Syntax, *bare: str) -> Line:
        """A part of a sentence, in brackets if it is itself compound."""
        node = (isinstance(node, s.Name) and self._condition(node.name)) or node
        is_bare = isinstance(node, s.Logic) and node.operator in bare
        is_bare = is_bare and all(isinstance(each, s.Chain) for each in s.parts(node))
        if isinstance(node, s.Logic | s.Quantifier) and not is_bare:
            return ("(", self.words(node), ")")
        return self.words(node)


def _is_statement(node: s.Syntax) -> bool:
    is_property = isinstance(node, s.Call) and node.name in PROPERTIES
    return is_property or isinstance(node, s.Quantifier | s.Logic | s.Chain)


def _rewritten(node: s.Syntax, rule: Callable[[s.Syntax], s.Syntax]) -> s.Syntax:
    def field(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(field, value))
        return _rewritten(value, rule) if isinstance(value, s.Syntax) else value

    return rule(replace(node, **{key: field(value) for key, value in vars(node).items()}))  # type: ignore[arg-type]


def _filled(node: s.Syntax, constants: Mapping[str, s.Syntax]) -> s.Syntax:
    def fill(each: s.Syntax) -> s.Syntax:
        return constants.get(each.name, each) if isinstance(each, s.Name) else _tidied(each)

    return _rewritten(node, fill)


def _open_at_infinity(item: s.Syntax) -> s.Syntax:
    if not isinstance(item, s.Chain):
        return item
    is_far = [[*s.names(each)] == ["oo"] for each in item.operands]
    signs = (x[0] if any(is_far[i : i + 2]) else x for i, x in enumerate(item.operators))
    return replace(item, operators=tuple(signs))


def _tidied(node: s.Syntax) -> s.Syntax:
    """Remove the `1*x` and `1 - (1 - x)` that replacing a payoff by 1 leaves, and the `t <= oo`."""
    match node:
        case s.Quantifier(_, _, ranges) | s.Bounded(_, _, ranges):
            return replace(node, ranges=tuple(map(_open_at_infinity, ranges)))
        case s.Product(_, (factor, other), ("*",)) if factor == _ONE:
            return other
        case s.Sum(_, (one, s.Sum(_, (also, y), ("-",))), ("-",)) if one == also == _ONE:
            return y
    return node
