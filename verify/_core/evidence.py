"""What the engines hand back: values, decisions in one model, counterexamples and proofs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from verify._core.model import Model
from verify._core.terms import Node, Relation, Statement, Term

Extended: TypeAlias = Fraction | float
"""A rational, or `math.inf` or its negative: never any other float."""


@dataclass(frozen=True)
class Value:
    """A number that certainly lies in [lower, upper], with a constant for it if one is known."""

    lower: Extended
    upper: Extended
    exact: Term | None = None


@dataclass(frozen=True)
class NoValue:
    """The term is certainly undefined."""

    reason: str


@dataclass(frozen=True)
class Interval:
    """A connected set of reals; a single point has equal, closed ends."""

    lower: Value
    upper: Value
    lower_closed: bool
    upper_closed: bool


@dataclass(frozen=True)
class Holds:
    """Certainly true in the model. `exactly` is false if certified enclosures were used."""

    exactly: bool = True


@dataclass(frozen=True)
class Fails:
    """Certainly false in the model, and still false with its leading variables fixed by `at`."""

    at: Mapping[str, Term] = field(default_factory=dict)
    exactly: bool = True


@dataclass(frozen=True)
class Undecided:
    """Neither was established. The statement certainly held at `samples` chosen points."""

    reason: str
    samples: int = 0


Decision: TypeAlias = Holds | Fails | Undecided


@dataclass(frozen=True)
class Flaw:
    """Why a model is outside the class. `part` is "cost", "law", "rate" or "function"."""

    part: str
    owner: str
    cause: str


@dataclass(frozen=True)
class Reading:
    """One comparison between closed terms, with the value of each side and whether it holds."""

    relation: Relation
    left: Term
    right: Term
    left_value: Value | NoValue
    right_value: Value | NoValue
    holds: bool


@dataclass(frozen=True)
class Failure:
    """Where a named statement is false, with the comparisons that make it so."""

    name: str
    at: Mapping[str, Term]
    readings: tuple[Reading, ...] = ()
    exactly: bool = True


@dataclass(frozen=True)
class Counterexample:
    """A model with no blanks that meets every assumption, and the conclusion that it breaks."""

    model: Model
    failure: Failure


@dataclass(frozen=True)
class CloseCall:
    """The tested model in which a conclusion came nearest to failing. The margin is a guide."""

    conclusion: str
    model: Model
    margin: float


@dataclass(frozen=True)
class Coverage:
    """What a search saw. `models` counts distinct ones that certainly meet the assumptions.

    `kinds` counts them by feature, such as "cost: with a fee". `idle` names each conclusion with an
    implication whose premise never held, `undecided` each one that could not be checked, and
    `suspect` each one that may well be false although no counterexample is certain, with why.
    """

    models: int = 0
    drawn: int = 0
    kinds: Mapping[str, int] = field(default_factory=dict)
    idle: tuple[str, ...] = ()
    undecided: Mapping[str, str] = field(default_factory=dict)
    closest: CloseCall | None = None
    suspect: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Name:
    """What the claim calls one of its assumptions."""

    text: str


Prose: TypeAlias = tuple[str | Name | Node, ...]
"""Words with formulas among them. Each tree is ready to print: its definitions are folded."""


@dataclass(frozen=True)
class Step:
    """One numbered step of a proof: its rule, what it says, and the earlier steps that it uses.

    `parts` are the unnumbered paragraphs below it, and `case` the conditions under which it holds.
    """

    rule: str
    text: Prose
    uses: tuple[int, ...] = ()
    parts: tuple[Step, ...] = ()
    case: tuple[Prose, ...] = ()

    @property
    def sentence(self) -> Prose:
        where = [x for each in self.case for x in (", ", *each)][1:]
        return ("For ", *where, ": ", *self.text) if where else self.text


@dataclass(frozen=True)
class Citation:
    """A general fact that a proof cites by its title, and why it is true. Its mathematics is
    LaTeX between dollars."""

    title: str
    statement: str
    reason: str


@dataclass(frozen=True)
class ForwardProof:
    """A proof as a mathematician would write it.

    `recalled` are the equations that define the claim's measures which it mentions, and `opening`
    fixes its variables and its own names.
    """

    opening: Prose
    steps: tuple[Step, ...]
    recalled: tuple[Statement, ...] = ()
    cited: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class Proof:
    """A proof of one conclusion, or with `conclusion` None that no model meets the assumptions.

    `steps` list all that was checked. `queries` are its solver steps in SMT-LIB, each
    unsatisfiable. `standing` names the standing assumptions that it rests on.

    `forward` is written only for a proof that will be shown, from the kernel's `certificate`. That
    is pickled, so that a process which only prints results need not import the prover.
    """

    conclusion: str | None
    steps: tuple[Step, ...]
    assumptions: tuple[str, ...]
    queries: tuple[str, ...] = ()
    standing: tuple[str, ...] = ()
    certificate: bytes = field(default=b"", repr=False, compare=False)
    forward: ForwardProof | None = None

    @property
    def shown(self) -> ForwardProof:
        """The forward proof if there is one, and else the certificate's steps."""
        return self.forward or ForwardProof((), self.steps)


@dataclass(frozen=True)
class Breach:
    """How far a table is from meeting an assumption: the largest error in its comparison, and the
    share of people at whose scores it fails. Unless `is_exact`, both come from a few scores."""

    name: str
    worst: Value
    share: Fraction
    is_exact: bool


@dataclass(frozen=True)
class Diagnosis:
    """Why a claim doesn't hold of a table. `weaker` says whether each result tried is proved of it,
    and `advice` names a key that may help."""

    breaches: tuple[Breach, ...] = ()
    weaker: Mapping[str, bool] = field(default_factory=dict)
    advice: str | None = None
