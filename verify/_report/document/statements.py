"""A claim's statements and definitions, in words and in mathematics.

The glossary of built-in names is for display only: their definitions are what is checked.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from verify._core.claim import Claim
from verify._core.latex_notation import BREAK, CLAUSE, applied, name
from verify._core.printing import split_group
from verify._language import syntax as s
from verify._language.document import PAYOFFS, Section
from verify._language.parser import parse, parse_definition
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
    "U": "the institution's accuracy",
    "G": "the social gap",
    "c": "the cost",
    "tau_0": "the best threshold when nobody moves",
    "tau_star": "the Stackelberg threshold",
    "tau_N": "the lowest Nash threshold",
    "nash": "the test for a Nash equilibrium",
    "equivalent_threshold": "the least likelihood that the classifier accepts",
    "classifier_burden": "the classifier's social burden",
    "classifier_accuracy": "the classifier's accuracy",
}

CONDITIONS = {
    "positive_cost": "every move up has a positive cost",
    "cost_falls_with_l": "a threshold costs less to reach from a higher likelihood",
    "cost_rises_with_t": "a higher threshold costs more to reach",
    "outcome_monotonic": "the cost is outcome monotonic",
    "likelihood_condition": "the cost meets the likelihood condition",
    "disadvantaged_in_features": "group b is disadvantaged in features",
    "full_support": "every interval of likelihoods has mass",
    "atomless": "the population has no atoms",
    "first_order_dominance": "group a's positives dominate group b's in the first order",
    "second_order_dominance": "group a's positives dominate group b's in the second order",
    "hazard_rate_order": "group a's positives dominate group b's in the hazard-rate order",
    "likelihood_ratio_order": "group a's positives dominate b's in the likelihood-ratio order",
    "free_downwards": "a move costs something exactly when it raises the likelihood",
    "dearer_from_below": "a move up costs more from a lower likelihood",
    "dearer_further_up": "a move up costs more to a higher likelihood",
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

MEANS = {
    "E": (r"\mathbb{E}", "the mean over everyone"),
    "E_pos": (r"\mathbb{E}^{+}", "the mean over the positives"),
    "E_neg": (r"\mathbb{E}^{-}", "the mean over the negatives"),
    "P": (r"\mathbb{P}", "the share of everyone"),
    "P_pos": (r"\mathbb{P}^{+}", "the share of the positives"),
    "P_neg": (r"\mathbb{P}^{-}", "the share of the negatives"),
}


_ONE = s.Number(0, Fraction(1), "1")


@dataclass(frozen=True)
class StatementWriter:
    """Writes the statements of one claim. `constants` are the built-in names that are replaced by
    their numbers, such as `lo` where it is 0, or a penalty that the claim never set."""

    typesetter: Typesetter
    constants: Mapping[str, s.Syntax]
    definitions: Mapping[str, s.Definition]

    @staticmethod
    def of(claim: Claim) -> "StatementWriter":
        file = Section.of(claim)
        texts = (place.text for key in ("define", "functions") for place in file.formulas(key))
        own = {*claim.parameters, *(parse_definition(text).name for text in texts)}
        lowest, highest = (parse(str(end)) for end in claim.model.span)
        constants = {"lo": lowest, "hi": highest, **{x: _ONE for x in PAYOFFS if x not in file}}
        used = map(parse_definition, claim.source.definitions)
        return StatementWriter(
            Typesetter(own),
            {key: value for key, value in constants.items() if key not in own},
            {each.name: each for each in used},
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
        if isinstance(definition.body, s.Quantifier | s.Logic | s.Chain):
            return rf"{head} \;\equiv{{}}{CLAUSE}{body}"
        return f"{head} {BREAK}= {body}"

    def meaning(self, text: str, glossary: Mapping[str, str] = MEASURES) -> Line | None:
        """What a built-in name means, with its group if it has one."""
        stem, group = split_group(text)
        if stem not in glossary or {text, stem}.intersection(self.typesetter.own):
            return None
        return (glossary[stem], (" in group ", Math(group)) if group else ())

    def words(self, node: s.Syntax) -> Line:
        """A statement as a sentence. Only its comparisons stay as formulas."""
        match node:
            case s.Name(_, text) if meaning := self.meaning(text, CONDITIONS):
                return meaning
            case s.Call(_, text, (s.Name(_, subject),)) if self.meaning(text, PROPERTIES):
                what = self.meaning(subject)
                noun = ((what, " ") if what else (), Math(name(subject).latex))
                return (noun, " ", self.meaning(text, PROPERTIES) or "")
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
        compound = isinstance(node, s.Logic) and node.operator not in bare
        if compound or isinstance(node, s.Quantifier):
            return ("(", self.words(node), ")")
        return self.words(node)


def _filled(node: s.Syntax, constants: Mapping[str, s.Syntax]) -> s.Syntax:
    if isinstance(node, s.Name):
        return constants.get(node.name, node)

    def field(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(field, value))
        return _filled(value, constants) if isinstance(value, s.Syntax) else value

    filled = replace(node, **{key: field(value) for key, value in vars(node).items()})  # type: ignore[arg-type]
    return filled if filled == node else _tidied(filled)


def _tidied(node: s.Syntax) -> s.Syntax:
    """Remove the `1*x` and `1 - (1 - x)` that replacing a payoff by 1 leaves."""
    match node:
        case s.Product(_, (factor, other), ("*",)) if factor == _ONE:
            return other
        case s.Sum(_, (one, s.Sum(_, (also, y), ("-",))), ("-",)) if one == also == _ONE:
            return y
    return node
