"""A claim's standing assumptions: what it leaves implicit, written out as named statements."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from verify._core.build import FALSE, ONE, OO, TRUE, ZERO, L, all_of, compare, div, num, sub
from verify._core.claim import Claim, Named
from verify._core.dependencies import needs
from verify._core.errors import Place
from verify._core.model import Model
from verify._core.printing import show, with_group, with_key
from verify._core.terms import Apply, Compare, Cost, Forall, Mean, Node, Statement, Term, Var
from verify._core.tree import canonical, free, fresh, varied_parameters, walk
from verify._language import domains, lower, model_formulas
from verify._language.document import PAYOFFS
from verify._language.features import MOVE
from verify._language.parser import parse
from verify._language.range_analysis import RangeContext
from verify._language.scope import Group, Scope, Setting


def required(setting: Setting, model: Model, used: Iterable[Node]) -> Iterator[Named]:
    """The standing assumptions that no check of the model's own parts covers, which are therefore
    checked like any other.

    With a's law, b has no population of its own whose rate and mass would be checked. Nor has an
    unknown top-level rate that both groups replace. Mass matters only if `used` divides by it.
    """
    means = [each for node in used for each in walk(node) if isinstance(each, Mean)]
    for law, population in model.populations.items():
        if not population.has_positives and any(x.law == law and x.positives for x in means):
            text = f"{with_group('base_rate', law)} > 0"
            yield _stated(setting, with_key("positives", law), text, "there are positives")
    if setting.data or not setting.named_groups:
        return
    carried = {L, *(each.rate for each in model.populations.values())}
    top, a, b = (model_formulas.rate(setting, group) for group in ("", "a", "b"))
    if top == Apply("rate", (L,)) and top not in {*carried, b}:
        yield _is_probability("", top)
    if b not in carried:
        yield replace(_is_probability("b", b), gloss="b.rate lies in (0, 1]")
    if setting.groups["b"].same == "positives" and a != b:
        mass = Mean("a", False, L.name, div(a, b))
        if any(canonical(each) == canonical(mass) for each in means):
            text, gloss = "E_a(rate_a(l)/rate_b(l)) < oo", "b.positives have a population"
            yield Named("b.positives", text, compare("<", mass, OO), gloss=gloss)


def _is_probability(group: str, rate: Term) -> Named:
    text = f"forall 0 < l <= 1: 0 < {with_group('rate', group)}(l) <= 1"
    name = f"{group}.rate" if group else "top-level rate"
    return Named(name, text, _for_everyone(_in_unit(rate)))


def _in_unit(x: Term) -> Statement:
    return all_of([compare("<", ZERO, x), compare("<=", x, ONE)])


def _for_everyone(statement: Statement) -> Statement:
    return Forall((L.name,), _in_unit(L), statement)


def with_standing(claim: Claim, setting: Setting) -> Claim:
    """The claim with its own standing assumptions, and those that a model has put in doubt."""
    own = tuple(_implicit(claim, setting, setting))
    inherited: tuple[Named, ...] = ()
    if general := claim.source.general:
        assert isinstance(general.source.setting, Setting)
        theirs = _implicit(general, general.source.setting, setting)
        inherited = tuple(each for each in theirs if each not in own and each.statement != TRUE)
    standing = tuple(each for each in own if each.name not in {x.name for x in inherited})
    in_class = tuple(_in_class(claim, setting))
    return replace(claim, standing=standing, in_class=in_class, inherited=inherited)


def prices_lo(claim: Claim) -> bool:
    """Whether a statement may ask for the cost of a move from `lo`, where only a table has
    people."""
    context, lo = RangeContext(claim.model).assuming(claim.ranges), num(claim.model.span.lo)
    stated = all_of(each.statement for each in (*claim.assumptions, *claim.conclusions))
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
    if has_rate and not setting.data and setting.features is None:
        yield from _of_rates(original, setting)
    for key in PAYOFFS:
        if key in original.keys_relied_on and key not in original.parts:
            yield Named(key, f"{key} == 1", Compare("==", model_formulas.payoff(setting, key), ONE))
    stated = all_of(each.statement for each in (*claim.assumptions, *claim.conclusions))
    for name in sorted(varied_parameters(stated, claim.parameters)):
        filled = set(setting.context.model.formulas()) - set(claim.model.formulas())
        if any(name in free(each) for each in filled):
            yield Named(f"free of {name}", f"no unknown part depends on {name}", FALSE)
    shares = (claim.source.document.get(group, {}) for group in claim.groups)
    if claim.groups and not (claim.share or original.data or any("share" in x for x in shares)):
        yield Named("share", "each group is half", Compare("==", setting.share, original.share))


def _of_costs(
    claim: Claim, original: Setting, setting: Setting, owners: set[str]
) -> Iterator[Named]:
    model = setting.context.model
    for owner, formula in claim.model.costs.items():
        if formula is None and owner in owners:
            c = with_group("c", owner)
            text = f"maximum(lo <= l < hi: {c}(l, hi)) < oo"
            bounded = _stated(setting, with_key("bounded", owner), text, f"{c} is bounded")
            given = model.costs[setting.groups[owner].owner]
            is_plain = given is not None and setting.context.in_cost().is_finite(given, {"l", "t"})
            yield replace(bounded, statement=TRUE) if is_plain else bounded
            if given is not None and not setting.data and prices_lo(claim):
                text = f"forall lo < t <= u <= hi: 0 <= {c}(lo, t) <= {c}(lo, u)"
                yield _stated(setting, with_key("cost at lo", owner), text)
    payers = [g for g in setting.named_groups if not original.groups.get(g, Group()).owner]
    if payers and "" in owners:
        sides = " == ".join(f"{with_group('c', group)}(l, t)" for group in ("", *payers))
        text = f"forall lo {'<=' if setting.data or prices_lo(claim) else '<'} l < t <= hi: {sides}"
        yield _stated(setting, "one cost", text)


def _of_rates(original: Setting, setting: Setting) -> Iterator[Named]:
    sharing = [group for group in setting.named_groups if f"{group}.rate" not in original.parts]
    sharing += [""] * (len(sharing) < 2)
    rates = [model_formulas.rate(setting, group) for group in sharing]
    texts = [f"{with_group('rate', group)}(l)" for group in sharing]
    if is_default := "rate" not in original.parts:
        rates, texts = [*rates, L], [*texts, "l"]
    if rates[1:]:
        same = all_of(compare("==", each, rates[-1]) for each in rates if each != rates[-1])
        text = f"forall 0 < l <= 1: {' == '.join(texts)}"
        yield Named("default rate" if is_default else "one rate", text, _for_everyone(same))


def _bounded_function(setting: Setting, name: str, arguments: Sequence[str]) -> Named:
    domain = setting.domains[name]
    xs = [f"x{index}" for index in range(1, len(arguments) + 1)] if arguments[1:] else ["x"]
    k, *xs = (fresh(each, setting.own_names) for each in ("k", *xs))
    low, high = {domains.SPAN: ("lo", "hi"), domains.HALF_LINE: ("0", k)}.get(domain, (f"-{k}", k))
    ranges = ", ".join(f"{low} <= {x} <= {high}" for x in xs)

    def about(f: str) -> str:
        size = f"abs({f}({', '.join(xs)}))"
        text = f"maximum({ranges}: {size}) < oo and forall {ranges}: {size} < oo"
        return text if domain == domains.SPAN else f"forall {k} > 0: {text}"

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
        _for_everyone(_in_unit(Apply(name, (L,)))) for name in setting.context.probabilities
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
        formula = model.costs[owner] if key.endswith("cost") else statement
        if formula is not None and needs(formula, model, blanks):
            text = show(statement).replace("u?", "u")
            is_any = key.endswith("rate") and statement in any_rate
            yield Named(key, text, statement, gloss="" if is_any else f"{key} stays in the class")


def _stated(setting: Setting, name: str, text: str, gloss: str = "") -> Named:
    scope = Scope(setting.scratch(), Place(text=text), in_builtin=True)
    return Named(name, text, lower.statement(scope, parse(text)), gloss=gloss)
