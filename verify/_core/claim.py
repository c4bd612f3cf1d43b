"""A claim after lowering: a model with blanks, assumptions and conclusions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from verify._core.build import TRUE
from verify._core.model import Model
from verify._core.terms import And, Node, Statement, Term

Expectation: TypeAlias = Literal["holds", "proved", "refuted", "vacuous"]
Domain: TypeAlias = Literal["[lo, hi]", "[0, oo)", "(-oo, oo)"]
"""Where a declared function is increasing, convex or continuous, if a claim says that it is."""


@dataclass(frozen=True)
class Range:
    """The variables that a statement binds, and the bounds that they were read as having."""

    variables: tuple[str, ...]
    bounds: Statement


@dataclass(frozen=True)
class Named:
    """An assumption or a conclusion, with the text that it was written as.

    A standing assumption that no reader would take for granted has a `gloss` for the headline.
    """

    name: str
    text: str
    statement: Statement
    ranges: tuple[Range, ...] = ()
    gloss: str = ""


@dataclass(frozen=True)
class Label:
    """A definition as it was lowered, such as `B_a(t)`, so that output can say its name again.

    Labels are for printing only: no engine may decide anything by them.
    """

    name: str
    arguments: tuple[str, ...]
    body: Node


@dataclass(frozen=True)
class Witness:
    """Values for a conclusion's leading variables. Those of parameters are in `Model.values`."""

    conclusion: str | None
    at: Mapping[str, Term]


@dataclass(frozen=True)
class Hints:
    """Untrusted advice. Free variables are parameters or leading variables.

    `suspects` are whole models that may be counterexamples. `suffices` is a statement under which
    the claim holds, so that a search does well to look among the models that break it.
    """

    splits: tuple[Statement, ...] = ()
    witnesses: tuple[Term, ...] = ()
    steps: tuple[Statement, ...] = ()
    lemmas: tuple[Claim, ...] = ()
    suspects: tuple[Model, ...] = ()
    suffices: Statement | None = None


@dataclass(frozen=True)
class Source:
    """The file that a claim came from: its path as the user gave it, and its parsed TOML.

    Its own paths are relative to `folder`. `definitions` are those that its statements use, and
    `setting` is what the language needs to read more expressions in its scope. `general` is the
    claim as it was before a model was applied to it.
    """

    file: str = ""
    document: Mapping[str, Any] = field(default_factory=dict)
    folder: str = "."
    definitions: tuple[str, ...] = ()
    setting: object = field(default=None, compare=False, repr=False)
    general: Claim | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Provenance:
    """What was read from a table: the rows used, the others by reason, and each role's header.

    `scores` counts the distinct ones, after they were rounded down to `step` and `negated`.
    """

    file: str
    rows: int
    left_out: Mapping[str, int]
    columns: Mapping[str, str]
    scores: int
    negated: bool = False
    step: Fraction | None = None


@dataclass(frozen=True)
class Claim:
    """In every model of the class that fills in `model`, with parameters in `ranges`, the
    assumptions imply the conclusions. If `existential`, some such model meets them all.

    A claim with no `groups` is about a single population, named "". Each unknown share but the last
    is one more parameter, and `shares` gives its group. No bound variable has a parameter's name,
    except in a derivative with respect to that parameter, which also reaches the parameter inside
    the model's costs and laws.

    `standing` holds the assumptions that the claim leaves implicit, and `in_class` says that the
    formulas which have blanks stay in the class. Each model of a search meets both, and a proof may
    use any that is not `withheld`. `inherited` holds the implicit assumptions of `source.general`,
    which the applied model may break.

    `standard` has the built-in conditions on each given cost and law, for a prover to try: in each
    tuple the strongest comes first. `names` are those that the claim declares or defines.
    `example` has the parts that the claim offers for some blanks, as a model of its assumptions.
    """

    name: str
    model: Model
    assumptions: tuple[Named, ...] = ()
    conclusions: tuple[Named, ...] = ()
    standing: tuple[Named, ...] = ()
    in_class: tuple[Named, ...] = ()
    withheld: frozenset[str] = frozenset()
    inherited: tuple[Named, ...] = ()
    domains: Mapping[str, Domain] = field(default_factory=dict)
    parameters: tuple[str, ...] = ()
    ranges: Statement = TRUE
    shares: Mapping[str, str] = field(default_factory=dict)
    groups: tuple[str, ...] = ()
    existential: bool = False
    witness: Witness | None = None
    hints: Hints = Hints()
    example: Model | None = None
    expect: Expectation = "holds"
    title: str = ""
    citation: str = ""
    notes: str = ""
    labels: Sequence[Label] = field(default=(), compare=False, repr=False)
    provenance: Provenance | None = None
    standard: Sequence[tuple[Statement, ...]] = field(default=(), compare=False, repr=False)
    names: frozenset[str] = frozenset()
    warnings: tuple[str, ...] = ()
    source: Source = field(default_factory=Source)

    @property
    def stated(self) -> Statement:
        """All the assumptions and conclusions as one tree, in which a false one hides no other."""
        return And(tuple(each.statement for each in (*self.assumptions, *self.conclusions)))

    @property
    def open_parameters(self) -> tuple[str, ...]:
        return tuple(name for name in self.parameters if name not in self.model.values)

    @property
    def is_one_model(self) -> bool:
        return self.model.is_given and not self.open_parameters
