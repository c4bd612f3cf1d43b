"""A certificate as numbered steps for a person to read. Nothing is decided by them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from verify._core.build import FALSE, OO, TRUE, all_of, implies, negate
from verify._core.claim import Claim
from verify._core.definition_folding import fold
from verify._core.evidence import Step
from verify._core.terms import (
    And,
    Call,
    Compare,
    Defined,
    Exists,
    Forall,
    Implies,
    Node,
    Not,
    Statement,
)
from verify._core.tree import walk
from verify._prove.kernel.checker import (
    Certificate,
    Refutation,
    Use,
    assumptions,
    facts,
    new_context,
    source,
)
from verify._prove.kernel.context import Context, Typical
from verify._prove.kernel.notation import Law, variables_in
from verify._prove.kernel.skeletons import skeleton

# By rule: the name that its step is printed under, and how the step begins.
WORDS = {
    "instance": ("instance", "In particular"),
    "witness": ("witness", "Take {points}"),
    "rewriting": ("rewriting", "Putting equals for equals"),
    "member": ("bounds", "A bound limits its set"),
    "approach": ("bounds", "Take {points} in the set, as near its bound as need be"),
    "scaling": ("arithmetic", "A positive factor keeps a sign"),
    "combination": ("arithmetic", "Multiplying and adding"),
    "never_negative": ("class of models", "A cost is never negative"),
    "never_falls": ("class of models", "A cost never falls as the threshold rises"),
    "outcome_rate": ("class of models", "The outcome rate is a probability"),
    "definition": ("definition", "By the given formula"),
    "compactness": ("compactness", "A formula that is continuous up to the edges is bounded"),
    "evaluated": ("evaluation", "The given parts of the model certainly meet"),
    "closed_form": ("closed forms", "From closed forms"),
    "typical": ("typical people", "Take {points}, {who} at or below the mean"),
    "balance": ("typical people", "If anyone typical is off a mean, someone is below it"),
    "monotone": ("typical people", "Take {points}, {who} who breaks this order if anyone does"),
    "confined": ("typical people", "Take {points}, {who} who breaks this bound if anyone does"),
    "cauchy_schwarz": ("Cauchy-Schwarz", "Take {points}, {who} who breaks this if anyone does"),
    "holder": ("Hölder", "Take {points}, {who} who breaks this if anyone does"),
    "jensen": ("Jensen", "Take {points}, typical points that break convexity if any do"),
    "independent": ("independent people", "Take {points}, typical and at or below the mean"),
    "no_atom": ("no atoms", "A single likelihood has no mass"),
    "pooled_atoms": ("no atoms", "Jumps of distribution functions can't cancel"),
    "linearity": ("linearity", "Take {points}, {who} where the integrands differ if anywhere"),
    "additivity": ("linearity", "Integrals over adjoining intervals add"),
    "empty_integral": ("linearity", "An integral over one point is 0"),
    "fubini": ("Fubini", "Exchanging the integral and the mean"),
    "positives": ("positives", "The positives are everyone, weighted by the outcome rate"),
    "base_rate": ("positives", "The positives, divided by the outcome rate, are everyone"),
    "selection": ("positives", "What falls as the rate rises is lower among the positives"),
    "dominance": ("dominance", "By first-order dominance"),
    "strict_dominance": ("dominance", "By strict dominance"),
    "second_order": ("dominance", "By second-order dominance"),
    "transport": ("distance between laws", "By the area between the distribution functions"),
    "likelihood_ratio": ("likelihood ratio", "By the order of likelihood ratios"),
    "density_ratio": ("likelihood ratio", "By the ratio of the densities"),
    "beside": ("limits", "Take {points}, as near as need be"),
    "limit": ("limits", "A strict inequality lasts nearby"),
    "right_continuity": ("limits", "A distribution function is continuous from the right"),
    "intermediate_value": ("intermediate value", "Take {points}, a zero of a continuous function"),
    "extreme_value": ("extreme value", "Take {points}, where a continuous function is greatest"),
    "continuity": ("continuity", "By continuity of the parts"),
    "tangent": ("limits", "A short chord is close to the tangent"),
    "mean_value": ("mean value", "By the mean value theorem"),
    "differentiate": ("differentiation", "Differentiating"),
    "elementary": ("elementary functions", "For this function"),
    "convexity": ("elementary functions", "By the tangent at one of the points"),
    "leibniz": ("Leibniz's rule", "Differentiating under the mean"),
    "area": ("integration by parts", "The area under a distribution function"),
    "by_parts": ("integration by parts", "Integrating by parts"),
}


def steps(claim: Claim, certificate: Certificate) -> tuple[Step, ...]:
    printer = _Printer(claim)
    for name, statement in assumptions(claim).items():
        if any(statement in each.premises for each in certificate):
            text = next((each.text for each in claim.assumptions if each.name == name), "")
            words = f"Assume {name}" if name else "The parameters are in their ranges"
            printer.say("assumption", words, statement, text=" ".join(text.split()))
    for refutation in certificate:
        printer.refutation(refutation)
    return tuple(printer.steps)


@dataclass
class _Printer:
    claim: Claim
    steps: list[Step] = field(default_factory=list)
    # The number of the step that states each premise, and that first mentions each quantifier.
    stated: dict[Statement, int] = field(default_factory=dict)
    mentioned: dict[object, int] = field(default_factory=dict)

    def say(
        self, rule: str, words: str, statement: Statement, uses: Sequence[int] = (), text: str = ""
    ) -> int:
        wording = text or fold(statement, self.claim.labels)
        self.steps.append(Step(rule, (f"{words}: ", wording), tuple(sorted(set(uses)))))
        number = self.stated[statement] = len(self.steps)
        for part in walk(statement):
            if isinstance(part, Forall | Exists):
                self.mentioned.setdefault(skeleton(part), number)
        return number

    def refutation(self, refutation: Refutation) -> None:
        hypotheses, first = refutation.hypotheses, len(self.steps) + 1
        context = new_context(self.claim, refutation.goal, *hypotheses)
        derived = list(zip(refutation.uses, facts(context, refutation.uses), strict=True))
        sources = (source(self.stated, hypotheses, each) for each in refutation.premises)
        used = [self.stated[each] for each in sources if each]
        if refutation.method == "logic" or _only_joins(
            refutation, assumptions(self.claim).values()
        ):
            self.say("logic", "Together", refutation.theorem, used)
            return
        if refutation.method:
            self.say(refutation.method, f"By {refutation.method}", refutation.theorem, used)
            return
        is_opened = any(use.arguments == (refutation.goal,) for use in refutation.uses)
        if not is_opened and refutation.goal != FALSE:
            self.say("supposition", "Suppose that this fails", refutation.theorem)
        chosen: dict[str, int] = {}
        for group in _grouped(derived):
            use = group[0][0]
            rule, words = WORDS[use.rule]
            points = (name for each, _ in group for name in variables_in(each.arguments))
            earlier = [chosen[name] for name in points if name in chosen]
            if use.rule in ("instance", "witness") and isinstance(use.arguments[0], Statement):
                earlier += filter(None, [self.mentioned.get(skeleton(use.arguments[0]))])
            if use.rule == "witness":
                words = _witness_words(use, refutation.goal)
            words = words.format(points=", ".join(use.points), who=_who(context, use))
            statement = all_of(_gist(each, fact) for each, fact in group)
            if statement != TRUE:
                number = self.say(rule, words, statement, earlier)
                chosen |= dict.fromkeys(use.points, number)
        used += range(first, len(self.steps) + 1)
        words = "The solver finds that these can't all hold, finiteness included"
        if refutation.goal == FALSE:
            self.steps.append(Step("arithmetic", (f"{words}.",), tuple(used)))
        else:
            self.say("arithmetic", f"{words}, so", refutation.theorem, used)


def _only_joins(refutation: Refutation, given: Collection[Statement]) -> bool:
    """Whether the refutation does no more than put earlier goals together."""
    earlier = all(premise not in given for premise in refutation.premises)
    is_logic = all(use.rule in ("instance", "witness") for use in refutation.uses)
    return bool(refutation.premises) and earlier and is_logic


def _grouped(derived: Sequence[tuple[Use, Statement]]) -> list[list[tuple[Use, Statement]]]:
    """Routine uses of one rule make one step, which stands where the last of them did."""
    groups: dict[object, list[tuple[Use, Statement]]] = {}
    for use, fact in derived:
        key: object = use
        if use.rule in ("never_negative", "never_falls", "definition", "no_atom"):
            key = use.rule
        elif use.rule == "instance" and not _has_quantifier(_gist(use, fact)):
            key = use.arguments[0]
        groups[key] = [*groups.pop(key, []), (use, fact)]
    return list(groups.values())


def _has_quantifier(node: Node) -> bool:
    return any(isinstance(part, Forall | Exists) for part in walk(node))


def _witness_words(use: Use, goal: Statement) -> str:
    if use.arguments == (goal,):
        return "Suppose that the claim fails at {points}"
    if isinstance(use.arguments[0], Forall):
        return "That condition holds unless, for some {points}"
    return "If there are such points, call them {points}"


def _who(context: Context, use: Use) -> str:
    role = context.roles.get(use.points[0]) if use.points else None
    if not isinstance(role, Typical) or not isinstance(law := role.measure, Law):
        return "a typical point"
    group = f" of group {law.name}" if law.name else ""
    return f"a typical {'positive' if law.positives else 'person'}{group}"


def _gist(use: Use, fact: Statement) -> Statement:
    """The fact without the quantifier that it comes from, and without its finiteness checks."""
    if use.rule in ("instance", "witness") and isinstance(fact, Implies):
        fact = fact.consequence
    return _plain(fact)


def _plain(statement: Statement) -> Statement:
    match statement:
        case Compare("<", Call("abs"), top) if top == OO:
            return TRUE
        case Defined():
            return TRUE
        case And(parts):
            return all_of(map(_plain, parts))
        case Implies(premise, consequence):
            rest = _plain(consequence)
            return implies(_plain(premise), rest if rest != TRUE else consequence)
        case Not(Implies(premise, consequence)):
            return all_of([premise, _plain(negate(consequence))])
    return statement
