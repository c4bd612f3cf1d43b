"""Refusing a claim that can be lowered, but almost certainly doesn't say what its author meant."""

from collections.abc import Iterable

from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.names import PAIR
from verify._core.printing import show, show_fraction
from verify._core.terms import Cost, Node
from verify._core.tree import walk
from verify._language import syntax
from verify._language.document import PAYOFFS, Section
from verify._language.parser import parse
from verify._language.range_analysis import RangeContext
from verify._language.scope import Setting

# The built-in names that a key sets, each with that key and its own arguments.
_KEYED = {"c": ("cost", "(l, t)"), "rate": ("rate", "(l)"), **{key: (key, "") for key in PAYOFFS}}


def refuse_outside_span(node: Node, context: RangeContext, place: Place) -> None:
    """Refuse a cost or a measure that is asked for only outside the span. It is undefined there,
    which would silently make a comparison false."""
    for cost, there in context.occurrences(node, lambda each: isinstance(each, Cost)):
        assert isinstance(cost, Cost)
        for x in (cost.t, cost.l):
            if there.is_outside_span(x) and not there.is_contradictory():
                lo, hi = context.model.span
                if context.model.span.is_closed:
                    raise InputError(outside_data(float(lo), float(hi)), place)
                raise InputError(
                    f"this asks for a cost or a measure at {show(x)}, which is outside the span "
                    f"from {show_fraction(lo)} to {show_fraction(hi)}, where it has no value",
                    place,
                )


def outside_data(lo: float, hi: float) -> str:
    return (
        f"this asks for a measure outside the data's span of scores, {lo:g} to {hi:g}: "
        "write the range with lo and hi, and use tau_0 in place of 1/2"
    )


def refuse_hidden_keys(setting: Setting, file: Section) -> None:
    """Refuse a claim that defines its own `c` or `benefit` while `B` and `U` still use the
    built-in."""
    for name, (key, arguments) in _KEYED.items():
        has_no_key = setting.features is not None or (setting.data and key == "rate")
        if name not in setting.keys_relied_on or (has_no_key and key not in PAYOFFS):
            continue
        own = setting.definitions.get(name) or setting.functions.get(name)
        if own is None:
            is_taken_for_it = name in PAYOFFS and name in setting.parameters
        else:
            is_used = name in setting.functions or own.place.text in setting.used
            is_taken_for_it = not is_used or not own.arguments or bool(arguments)
            is_taken_for_it &= not (is_used and name == "c" and len(own.arguments) != 2)
        # Where each group sets the key, nobody is left with the top-level one.
        groups = [file.group(each) for each in setting.named_groups or PAIR]
        sections = groups if key not in file and all(each.gives(key) for each in groups) else []
        is_set = any(calls(each, key, name) for each in (file, *sections))
        # A cost may well grow at some `rate`.
        if is_taken_for_it and not is_set and not (name == "rate" and calls(file, "cost", name)):
            call = name + (arguments if own and own.arguments else "")
            raise InputError(
                f"this {name} hides the built-in one, which the claim's measures still use: "
                f'set the key, as in {key} = "{call}", or give it another name',
                own.place if own else file.place("parameters"),
            )


def cost_owners(trees: Iterable[Node | None]) -> set[str]:
    return {node.owner for tree in trees if tree for node in walk(tree) if isinstance(node, Cost)}


def refuse_unpaid_cost(claim: Claim, file: Section) -> None:
    """Refuse a statement about the top-level cost when each group has its own, so nobody pays
    it."""
    costs = claim.model.costs
    if (
        "cost" in file
        or not claim.groups
        or not {*claim.groups} <= {*costs, *claim.model.trait_costs}
        or any("" in cost_owners([x.formula]) for x in claim.model.trait_costs.values())
        or claim.source.general
        or "" in cost_owners(costs.values())
    ):
        return
    if any({""} < cost_owners([each.statement]) for each in claim.assumptions):
        return
    first, *_, last = claim.groups
    for key, statements in (("assume", claim.assumptions), ("conclude", claim.conclusions)):
        for each in statements:
            if "" in cost_owners([each.statement]):
                raise file.table(key).error(
                    each.name,
                    "each group has a cost of its own, but this speaks of the top-level one, which "
                    f"nobody pays: use a group's form, such as tau_star_{first}, c_{last} or "
                    f'outcome_monotonic_{first}, or write cost = "any" if you do mean a third cost',
                )


def calls(section: Section, key: str, name: str) -> bool:
    """Whether the formula under the key uses the name."""
    place = section.formula(key) if section.gives(key) else None
    return bool(place and name in syntax.names(parse(place.text, place)))
