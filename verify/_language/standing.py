"""A claim's standing assumptions: what it leaves implicit, written out as named statements."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from verify._core.build import (
    FALSE,
    ONE,
    OO,
    TRUE,
    ZERO,
    L,
    all_of,
    choose,
    compare,
    div,
    is_infinite,
    sub,
)
from verify._core.claim import Claim, Named
from verify._core.dependencies import function_blank, needs
from verify._core.errors import InputError, Place
from verify._core.model import UNIT_SPAN, Model
from verify._core.names import trait_of, with_group, with_key
from verify._core.printing import show, show_fraction
from verify._core.terms import (
    Apply,
    Compare,
    Cost,
    Div,
    Forall,
    Mean,
    Node,
    Num,
    Relation,
    Statement,
    Term,
    Var,
)
from verify._core.tree import N, canonical, free, fresh, varied_parameters, walk
from verify._language import domains, lower, model_formulas, traits
from verify._language.document import PAYOFFS, Section
from verify._language.features import MOVE
from verify._language.parser import parse
from verify._language.range_analysis import RangeContext
from verify._language.scope import Group, Scope, Setting
from verify._language.syntax import Syntax


def required(setting: Setting, model: Model, used: Iterable[Node]) -> Iterator[Named]:
    """The standing assumptions that no check of the model's own parts covers, which are therefore
    checked like any other.

    With a's law, b has no population of its own whose rate and mass would be checked. Nor has an
    unknown top-level rate that both groups replace. Mass matters only if `used` divides by it.
    """
    nodes = [each for node in used for each in walk(node)]
    means = [each for each in nodes if isinstance(each, Mean)]
    for group in setting.groups if setting.features is None else ():
        if _may_have_nobody(setting, model, group, nodes):
            text = f"{with_group('base_rate', group)} > 0"
            gloss = f"{group} has positives" if group else "there are positives"
            yield _stated(setting, with_key("positives", group), text, gloss)
    if setting.data:
        return
    for law, population in model.people.items():
        uses_everyone = any(x.law == law and not x.positives for x in means)
        if population.may_vanish and population.of_positives and uses_everyone:
            yield _has_a_population(setting, law)
    for group in setting.named_groups:
        if with_key("population", group) in setting.keys_relied_on:
            yield _has_a_population(setting, group)
    if not setting.named_groups:
        return
    carried: set[Term] = {L} if model.span == UNIT_SPAN else set()
    carried.update(each.rate for each in model.people.values())
    top = model_formulas.rate(setting, "")
    if top == Apply("rate", (L,)) and top not in {*carried, *model_formulas.rates(setting, "")}:
        yield _is_probability(setting, "")
    for name, lent in setting.groups.items():
        if not lent.same:
            continue
        theirs, own = (model_formulas.rate(setting, each) for each in (lent.law, name))
        if own not in carried:
            may_be_0 = lent.same == "population" and model_formulas.may_vanish(setting, name)
            gloss = f"{name}.rate lies in {'[' if may_be_0 else '('}0, 1]"
            yield replace(_is_probability(setting, name, may_be_0=may_be_0), gloss=gloss)
        mass = Mean(lent.law, False, L.name, div(theirs, own))
        if lent.same == "positives" and any(canonical(x) == canonical(mass) for x in means):
            text = f"E_{lent.law}(rate_{lent.law}(l)/rate_{name}(l)) < oo"
            gloss = f"{name}.positives have a population"
            yield Named(f"{name}.positives", text, compare("<", mass, OO), gloss=gloss)


def _has_a_population(setting: Setting, group: str) -> Named:
    gloss = f"{with_key('rate', group)} is positive, so that the positives give the population"
    return replace(_is_probability(setting, group), name=with_key("population", group), gloss=gloss)


def _may_have_nobody(setting: Setting, model: Model, group: str, nodes: Sequence[Node]) -> bool:
    """Whether the nodes take a mean over the group's positives, of whom there may be none."""
    is_used = any(isinstance(x, Mean) and x.law == group and x.positives for x in nodes)
    if is_used and not model.people[group].has_positives:
        return True
    members = [group] if group else setting.named_groups or [""]
    if setting.data or not all(model_formulas.may_lack_positives(setting, x) for x in members):
        return False
    # Pooled positives, and those of a group with another's people, are written as a quotient.
    base_rate = _lowered(setting, with_group("base_rate", group), lower.term)
    return canonical(base_rate) in (canonical(x.bottom) for x in nodes if isinstance(x, Div))


def _is_probability(setting: Setting, group: str, *, may_be_0: bool = False) -> Named:
    rate = model_formulas.rate(setting, group)
    above: Relation = "<=" if may_be_0 else "<"
    text = f"forall {_people(setting)}: 0 {above} {with_group('rate', group)}(l) <= 1"
    within = all_of([compare(above, ZERO, rate), compare("<=", rate, ONE)])
    return Named(
        f"{group}.rate" if group else "top-level rate", text, _for_everyone(setting, within)
    )


def _in_unit(x: Term) -> Statement:
    return all_of([compare("<", ZERO, x), compare("<=", x, ONE)])


def _people(setting: Setting) -> str:
    return show(setting.span.has_people_at(L))


def _for_everyone(setting: Setting, statement: Statement) -> Statement:
    return Forall((L.name,), setting.span.has_people_at(L), statement)


def with_standing(claim: Claim, setting: Setting) -> Claim:
    """The claim with its own standing assumptions, and those that a model has put in doubt."""
    own = tuple(_implicit(claim, setting, setting))
    inherited: tuple[Named, ...] = ()
    if general := claim.source.general:
        assert isinstance(general.source.setting, Setting)
        theirs = _implicit(general, general.source.setting, setting)
        inherited = tuple(
            each for each in dict.fromkeys(theirs) if each not in own and each.statement != TRUE
        )
    standing = tuple(each for each in own if each.name not in {x.name for x in inherited})
    in_class = tuple(_in_class(claim, setting))
    return replace(claim, standing=standing, in_class=in_class, inherited=inherited)


def relied_on_in_reading(claim: Claim, named: Named) -> Iterator[str]:
    """The standing assumptions that let a statement be lowered with no guard against an infinite
    value. A proof never sees those."""
    setting = claim.source.setting
    assert isinstance(setting, Setting)

    def reading(*withheld: str) -> Statement:
        context = replace(setting.context, withheld=frozenset(withheld))
        scope = Scope(replace(setting.scratch(), context=context), Place(text=named.text))
        return lower.statement(scope, parse(named.text))

    if bounds := [each.name for each in claim.standing if is_boundedness(each)]:
        with suppress(InputError):  # An engine's own goal was never lowered from its text.
            plain = reading()
            yield from (name for name in bounds if reading(name) != plain)


def is_boundedness(standing: Named) -> bool:
    return standing.name.split(".")[-1].startswith("bounded")


def prices_lo(claim: Claim) -> bool:
    """Whether a statement may ask for the cost of a move from `lo`, where only a table has
    people."""
    context, lo = RangeContext(claim.model).assuming(claim.ranges), claim.model.span.ends[0]
    if not isinstance(lo, Num):
        return False
    stated = claim.stated
    costs = context.occurrences(stated, lambda node: isinstance(node, Cost))
    return any(isinstance(x, Cost) and not there.is_positive(sub(x.l, lo)) for x, there in costs)


def reached(claim: Claim) -> list[Node]:
    """Every part of the statements, and of the costs and functions that they call."""
    found = [x for each in (*claim.assumptions, *claim.conclusions) for x in walk(each.statement)]
    seen = set(found)
    for node in found:
        formula = claim.model.costs[node.owner] if isinstance(node, Cost) else None
        new = [each for each in (walk(formula) if formula else ()) if each not in seen]
        found += new
        seen.update(new)
    return found


def uses_a_rate(claim: Claim) -> bool:
    """Whether a statement depends on an outcome rate that is unknown, or there is a given one."""
    stated = claim.stated
    blanks, used = claim.model.unknown_rates, needs(stated, claim.model)
    is_given = any(each.rate not in blanks for each in claim.model.people.values())
    return is_given or any(function_blank(each.name) in used for each in blanks)


def _implicit(claim: Claim, original: Setting, setting: Setting) -> Iterator[Named]:
    """The assumptions that the claim leaves implicit in `original`, as statements about the model
    of `setting`."""
    nodes = reached(claim)
    owners = {each.owner for each in nodes if isinstance(each, Cost)}
    yield from _of_costs(claim, original, setting, owners)
    called = {each.name for each in nodes if isinstance(each, Apply)}
    for name, function in claim.model.functions.items():
        if function.body is None and name in called and name in original.functions:
            yield _bounded_function(setting, name, function.arguments)
    if MOVE in called and setting.features and not setting.features.likelihoods:
        text = "maximum(feature(x), feature(z): move(x, z)) < oo"
        yield _stated(setting, f"bounded {MOVE}", text, "the cost is bounded")
    has_rate = "rate" in original.keys_relied_on or any(isinstance(each, Mean) for each in nodes)
    has_rate &= "scores" not in claim.source.document or uses_a_rate(claim)
    if has_rate and not setting.data and setting.features is None:
        yield from _of_rates(Section.of(claim), original, setting)
    for key in PAYOFFS:
        if key in original.keys_relied_on and key not in original.parts:
            yield Named(key, f"{key} == 1", Compare("==", model_formulas.payoff(setting, key), ONE))
    stated = claim.stated
    for name in sorted(varied_parameters(stated, claim.parameters)):
        filled = set(setting.context.model.formulas()) - set(claim.model.formulas())
        if any(name in free(each) for each in filled):
            yield Named(f"free of {name}", f"no unknown part depends on {name}", FALSE)
    left = [group for group in claim.groups if "share" not in Section.of(claim).group(group)]
    if left[1:] and not (claim.shares or original.data):
        text = (
            "each group is half"
            if len(claim.groups) == 2
            else f"{', '.join(left)} have equal shares"
        )
        same = (Compare("==", setting.shares[x], original.shares[x]) for x in left[:-1])
        yield Named("share", text, all_of(same))
    if original is not setting:
        yield from _of_an_applied_model(claim, original, setting, has_rate=has_rate)


def _of_an_applied_model(
    claim: Claim, original: Setting, setting: Setting, *, has_rate: bool
) -> Iterator[Named]:
    """What goes without saying in the claim itself, but need not hold in another file's model."""
    model = setting.context.model
    if not setting.data and setting.span != original.span:
        text = "the scores run from {} to {}".format(*map(show_fraction, original.span))
        yield Named("scores", text, FALSE)
    for group in setting.named_groups or [""] if has_rate and not setting.data else ():
        was_unknown = needs(model_formulas.rate(original, group), claim.model)
        if was_unknown and model_formulas.may_vanish(setting, group):
            yield replace(_is_probability(setting, group), name=with_key("positive rate", group))
    for law, population in claim.model.traits.items():
        trait, group = trait_of(law)
        for each in [group] if group else setting.named_groups or [""]:
            own = traits.law_of(model, trait, each)
            if law != traits.law_of(claim.model, trait, each):
                continue
            if own != law:
                yield Named(f"one law of {trait}", f"the groups share one law of {trait}", FALSE)
            if population.law is None:
                inside = Mean(own, False, trait, choose(_in_unit(Var(trait)), ONE, ZERO))
                yield Named(own, f"{trait} lies in (0, 1]", compare("==", inside, ONE))


def _of_costs(
    claim: Claim, original: Setting, setting: Setting, owners: set[str]
) -> Iterator[Named]:
    model = setting.context.model
    for owner, formula in claim.model.costs.items():
        if formula is None and owner in owners:
            c = with_group("c", owner)
            paying = (x for x in setting.groups if original.groups.get(x, Group()).owner == owner)
            if any(setting.groups[x].owner in model.trait_costs for x in paying):
                yield Named(with_key("no traits", owner), f"{c} doesn't depend on a trait", FALSE)
                return
            text = f"maximum(lo <= l < hi: {c}(l, hi)) < oo"
            if not setting.span.is_bounded:
                text = f"maximum(lo <= l < t <= hi: {c}(l, t)) < oo"
            bounded = _stated(setting, with_key("bounded", owner), text, f"{c} is bounded")
            given = model.costs[setting.groups[owner].owner]
            is_plain = given is not None and setting.context.in_cost().is_bounded(given, {"l", "t"})
            yield replace(bounded, statement=TRUE) if is_plain else bounded
            if given is not None and not setting.data and prices_lo(claim):
                text = f"forall lo < t <= u <= hi: 0 <= {c}(lo, t) <= {c}(lo, u)"
                yield _stated(setting, with_key("cost at lo", owner), text)
    payers = [g for g in setting.named_groups if not original.groups.get(g, Group()).owner]
    if payers and "" in owners:
        sides = " == ".join(f"{with_group('c', group)}(l, t)" for group in ("", *payers))
        text = f"forall lo {'<=' if setting.data or prices_lo(claim) else '<'} l < t <= hi: {sides}"
        yield _stated(setting, "one cost", text)


def _of_rates(file: Section, original: Setting, setting: Setting) -> Iterator[Named]:
    sharing = [group for group in setting.named_groups if f"{group}.rate" not in original.parts]
    sharing += [""] * (len(sharing) < 2)
    rates = [model_formulas.rate(setting, group) for group in sharing]
    texts = [f"{with_group('rate', group)}(l)" for group in sharing]
    if is_default := "rate" not in original.parts and "scores" not in file:
        rates, texts = [*rates, L], [*texts, "l"]
    if rates[1:]:
        same = all_of(compare("==", each, rates[-1]) for each in rates if each != rates[-1])
        text = f"forall {_people(setting)}: {' == '.join(texts)}"
        yield Named(
            "default rate" if is_default else "one rate", text, _for_everyone(setting, same)
        )


def _bounded_function(setting: Setting, name: str, arguments: Sequence[str]) -> Named:
    domain = setting.domains[name]
    xs = [f"x{index}" for index in range(1, len(arguments) + 1)] if arguments[1:] else ["x"]
    k, *xs = (fresh(each, setting.own_names) for each in ("k", *xs))
    ends = zip(domains.ends(Scope(setting, Place()), domain), (f"-{k}", k), strict=True)
    low, high = (far if is_infinite(end) else show(end) for end, far in ends)
    low, high = ("lo", "hi") if (is_compact := k not in (low[1:], high)) else (low, high)
    ranges = ", ".join(f"{low} <= {x} <= {high}" for x in xs)

    def about(f: str) -> str:
        size = f"abs({f}({', '.join(xs)}))"
        text = f"maximum({ranges}: {size}) < oo and forall {ranges}: {size} < oo"
        return text if is_compact else f"forall {k} > 0: {text}"

    # The function's own name may be that of a built-in in the text, so it is lowered as `f`.
    text = about(name)
    scope = Scope(setting.scratch(), Place(text=text), in_builtin=True)
    statement = lower.statement(scope.let({"f": lower.declared(name, len(xs))}), parse(about("f")))
    function = setting.context.model.functions[name]
    if function.body is not None:
        context = setting.context
        for x in xs:
            context = context.binding(x, domains.extent(setting, domain))
        if context.is_finite(function.at([Var(x) for x in xs]), {*xs}):
            statement = TRUE
    return Named(f"bounded {name}", text, statement, gloss=f"{name} is locally bounded")


def _in_class(claim: Claim, setting: Setting) -> Iterator[Named]:
    """That each formula which is built on a parameter or on an unknown part stays in the class."""
    model, blanks = claim.model, claim.parameters
    if model.features or not any(needs(each, model, blanks) for each in model.formulas()):
        return
    from verify._inspect.flaws import class_conditions

    used = {(x.law, x.positives) for x in reached(claim) if isinstance(x, Mean)}
    conditions = dict(class_conditions(model))
    any_rate = [
        _for_everyone(setting, _in_unit(Apply(name, (L,))))
        for name in setting.context.probabilities
    ]
    for law, population in model.populations.items():
        if population.of_positives and (law, False) in used:
            key, mass = (
                with_key("positives", law),
                Mean(law, True, L.name, div(ONE, population.rate)),
            )
            conditions[key] = all_of([conditions[key], compare("<", mass, OO)])
    for key, statement in conditions.items():
        owner = key.removesuffix("cost").rstrip(".")
        formula = model.costs.get(owner, statement) if key.endswith("cost") else statement
        is_idle = key.endswith("rate") and not uses_a_rate(claim)
        if formula is not None and needs(formula, model, blanks) and not is_idle:
            text = show(statement).replace("u?", "u")
            is_any = key.endswith("rate") and statement in any_rate
            yield Named(key, text, statement, gloss="" if is_any else f"{key} stays in the class")


def _stated(setting: Setting, name: str, text: str, gloss: str = "") -> Named:
    return Named(name, text, _lowered(setting, text, lower.statement), gloss=gloss)


def _lowered(setting: Setting, text: str, how: Callable[[Scope, Syntax], N]) -> N:
    return how(Scope(setting.scratch(), Place(text=text), in_builtin=True), parse(text))
