"""A claim's statements and definitions as a reader meets them: in words and in mathematics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from verify._core.claim import Claim
from verify._core.notation import BREAK, CLAUSE, applied, name
from verify._core.text import split_group
from verify._language import syntax as s
from verify._language.document import PAYOFFS, Section
from verify._language.parser import parse, parse_definition
from verify._report.document.glossary import CONDITIONS, MEASURES, PROPERTIES
from verify._report.typeset.inline import Line, Math, joined
from verify._report.typeset.surface import Typesetter

_ONE = s.Number(0, Fraction(1), "1")


@dataclass(frozen=True)
class Reader:
    """`constants` are the built-in names whose numbers are written in: a reader needn't see
    `lo` where it is 0, or a penalty that the claim never set."""

    typesetter: Typesetter
    constants: Mapping[str, s.Syntax]
    definitions: Mapping[str, s.Definition]

    @staticmethod
    def of(claim: Claim) -> "Reader":
        file = Section(claim.source.file, claim.source.document)
        texts = (place.text for key in ("define", "functions") for place in file.formulas(key))
        own = {*claim.parameters, *(parse_definition(text).name for text in texts)}
        lowest, highest = (parse(str(end)) for end in claim.model.span)
        constants = {"lo": lowest, "hi": highest, **{x: _ONE for x in PAYOFFS if x not in file}}
        used = map(parse_definition, claim.source.definitions)
        return Reader(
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
        """Words have no precedence, so a part that is itself compound goes in brackets."""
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
    """Undo what writing in a 1 leaves behind."""
    match node:
        case s.Product(_, (factor, other), ("*",)) if factor == _ONE:
            return other
        case s.Sum(_, (one, s.Sum(_, (also, y), ("-",))), ("-",)) if one == also == _ONE:
            return y
    return node
