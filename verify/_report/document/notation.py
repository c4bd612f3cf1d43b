"""The setting that some claims share: those of its words and signs that they use."""

from collections.abc import Iterator, Sequence

from verify._core.claim import Claim
from verify._core.model import Table
from verify._language.document import PAYOFFS
from verify._report.document.markup import Block, Paragraph
from verify._report.scope import Used
from verify._report.typeset.inline import joined, own_text

_PEOPLE = (
    r"A person has a likelihood $l \in (0, 1]$ and an outcome $y$, which is 1 with a probability "
    r"called the outcome rate, and otherwise 0. The rate is $l$ unless another is given, and "
    r"one that is unknown lies in $(0, 1]$. Those with $y = 1$ are the positives, and the others "
    r"the negatives."
)
_TABLE = (
    "With a table of data, $l$ is a score, thresholds run from the lowest score to the highest, "
    "and the outcome rate at a score is the share of positives there."
)
_SCORES = (
    "Where a claim gives a range of scores, $l$ is a score in it, above the lower end, and so are "
    "the thresholds. An infinite end is no point, a law may have heavy tails, and the rate has no "
    "default."
)
_TRAITS = (
    "A trait is a further number that each person has, independent of $l$, $y$ and the other "
    "traits. Inside a mean it is the person's, and a mean with a trait as its subscript is over "
    "that trait alone. A condition on a cost holds for every value of the traits in it."
)
_MEANS = (
    r"$\mathbb{E}$ and $\mathbb{P}$ are the mean and the probability over everyone, "
    r"$\mathbb{E}^{+}$ and $\mathbb{P}^{+}$ over the positives, and $\mathbb{E}^{-}$ and "
    r"$\mathbb{P}^{-}$ over the negatives. Inside them $l$ and $y$ are the person's, or else a "
    r"subscript names the likelihood. $\mathbf{1}[A]$ is 1 if $A$ holds, and otherwise 0."
)
_GROUPS = (
    "Everyone is in one group, such as $a$ or $b$. Its name as a subscript, on a mean or on what "
    "is defined by a mean or a cost, keeps to that group, with its own cost and rate. A group with "
    "no cost of its own pays $c$. A mean with no subscript pools the groups by their shares, which "
    "are equal unless the claim says otherwise. So in a mean over the positives, each group counts "
    "by its share times its rate of positives."
)
_LAW = (
    "A law that is not given has a piecewise continuous density and finitely many atoms. "
    r"$\mathrm{Density}(f)$ is the law whose density is proportional to $f$, and a normal, "
    r"logistic or exponential law is cut to the range of $l$ and scaled to mass 1."
)
_COST = (
    r"A cost $c(l, t)$ is what a person at $l$ pays to reach a threshold $t$, by default in $[0, "
    r"1]$. It is 0 for $l \geq t$, is never negative, and never falls as $t$ rises."
)
_PAYOFFS = (
    r"Acceptance is worth the $\mathrm{benefit}$. To accept a negative costs the institution the "
    r"$\mathrm{false\_positive\_penalty}$, and to reject a positive the "
    r"$\mathrm{false\_negative\_penalty}$. Each is 1 unless a claim sets it."
)
_ANY_COST = (
    "A cost that is not given is bounded. Along each line of fixed $l$ or $t$ it has finitely many "
    "break points, where it may jump, and is continuously differentiable between them."
)
_FUNCTION = (
    "A function that is not given is finite on all the reals, bounded on bounded sets, and "
    "continuously differentiable between finitely many break points along any line."
)
_FEATURES = (
    r"In a feature space each person is at a point $x$ with a $\mathrm{likelihood}(x)$, pays "
    r"$\mathrm{move}(x, z)$ to reach the point $z$, and is accepted there if "
    r"$\mathrm{accepts}(z)$. A range $\mathrm{feature}(x)$ is that of all points. A proof labels "
    r"the points by numbers in $(0, 1]$, and in its means $l$ is the person's point."
)
_UNDEFINED = (
    r"The supremum of no numbers is $-\infty$, and their infimum is $\infty$. A statement about "
    "a derivative passes over isolated points at which there is none, and any other comparison "
    "with an undefined side is false."
)


def notation_blocks(claims: Sequence[Claim]) -> list[Block]:
    needed = {each for claim in claims for each in _needed(claim)}
    paragraphs = (
        (_PEOPLE, _SCORES, _TABLE, _LAW, _MEANS, _GROUPS, _TRAITS),
        (_COST, _ANY_COST, _PAYOFFS, _FEATURES, _FUNCTION, _UNDEFINED),
    )
    kept = ([own_text(x) for x in each if x in needed] for each in paragraphs)
    return [Paragraph(joined(each, " ")) for each in kept if each]


def _needed(claim: Claim) -> Iterator[str]:
    model, used = claim.model, Used.by(claim)
    laws = [model.populations[each].law for each in used.laws]
    yield _UNDEFINED
    yield from (_PEOPLE, _MEANS) if laws else ()
    yield from (
        [_PAYOFFS]
        if {*claim.source.document, *(x.name for x in claim.standing)} & {*PAYOFFS}
        else ()
    )
    yield from [_GROUPS] if claim.groups else ()
    yield from [_FUNCTION] if any(model.functions[x].body is None for x in used.functions) else ()
    if model.features is not None:
        yield _FEATURES
        return
    yield from [_TABLE] if any(isinstance(each, Table) for each in laws) else ()
    yield from [_SCORES] if "scores" in claim.source.document else ()
    yield from [_TRAITS] if model.traits else ()
    yield from [_LAW] if laws else ()
    yield from [_COST] if used.costs or model.trait_costs else ()
    yield from [_ANY_COST] if any(model.costs[each] is None for each in used.costs) else ()
