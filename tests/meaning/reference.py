"""A second reading of a claim file whose blanks are filled: the parsed text, by the manual's words.

It shares the parser with `verify`, and nothing else. `Reference.holds` answers True, False or None
for "can't tell". Within, a doubt is a `CantTell`, which `and`, `or` and quantifiers can outweigh.
"""

import re
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise, product
from math import inf

from flint import arb, fmpq

from tests.meaning import vocabulary
from tests.meaning.layout import groups_of, trait_law
from tests.meaning.people import People
from tests.meaning.reals import (
    ZERO,
    CantTell,
    Cell,
    TooLong,
    Varying,
    doubting,
    infinite,
    known,
    opaque,
    sample,
    some,
)
from tests.meaning.scope import Group, Scope, Traits
from tests.meaning.writing import calling, parse, parse_definition
from verify._language.syntax import (
    Bounded,
    Call,
    Chain,
    Conditional,
    Logic,
    Name,
    Negative,
    Number,
    Power,
    Product,
    Quantifier,
    Sum,
    names,
    walk,
)

PAYOFFS = ("benefit", "false_positive_penalty", "false_negative_penalty")
_VALUES = {"lo", "hi", "pi", "oo", "tau_0", "tau_star", "tau_N", "base_rate", *PAYOFFS}
_VALUES |= {"equivalent_threshold", "share"}
_STATISTIC = re.compile(r"(E|P|Var|Cov)(?:_(pos|neg))?")
_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}
_STEPS = 5_000


class Reference(People):
    """`document` is a file's keys, `values` its parameters' texts, and `table` its data's text."""

    def __init__(self, document, values=None, table=None, steps=_STEPS):
        super().__init__(document, table)
        self.budget = steps
        texts = (*document.get("define", ()), *document.get("functions", ()))
        self.own = {each.name: each for each in map(parse_definition, texts)}
        # The widest of `vocabulary.DOMAINS` that calls of each declared function have needed.
        self.reach = {parse_definition(text).name: 0 for text in document.get("functions", ())}
        self.words = vocabulary.IN_A_SPACE if self.space else vocabulary.ON_A_LINE
        for name, text in (values or {}).items():
            self.top.parameters[name] = self._answer(str(text), {})

    def holds(self, text, at=None):
        """Whether a statement is true, with its leading variables fixed by `at`."""
        key = (text, repr(at), *self.reach.values())
        if key not in self.memory:
            found = self._answer(text, {k: self._answer(str(v), {}) for k, v in (at or {}).items()})
            self.memory[key] = None if isinstance(found, CantTell) else found
        return self.memory[key]

    def value(self, text):
        """A fraction, a ball, an infinity, None if undefined, or a `CantTell`."""
        reach, found = dict(self.reach), self._answer(text, {})
        self.reach = reach  # It is no part of the claim, so its calls widen no domain.
        return CantTell("no formula") if opaque(found) else found

    def in_class(self):
        """Whether the costs and rates are in the class of models."""
        endings = () if self.space else [f"_{each}" if each else "" for each in self.groups]
        found = [self.holds(f"_{x}_in_class{end}") for x in ("cost", "rate") for end in endings]
        return False if False in found else None if None in found else True

    def suits(self, claim):
        """Whether the claim's unknown rates are positive, and its unknown traits in (0, 1]."""
        found, default = [], "any" if "scores" in claim else "l"
        for group, keys in [("", claim), *groups_of(claim).items()]:
            if keys.get("rate", None if group else default) == "any" != self._rate_text(group):
                found.append(self.holds(f"_rate_is_positive{group and '_'}{group}"))
        for group, name in product(self.groups, claim.get("traits", ())):
            if trait_law(claim, group, name) == "any":
                outside = f"P{group and '_'}{group}(not 0 < {name} <= 1)"
                found.append(self.holds(f"not {outside} > 0"))
        return False if False in found else None if None in found else True

    def _answer(self, text, pinned):
        self.steps, self.samples, self.noted, self.probing = self.budget, [], {}, 0
        try:
            return self.read(parse(text), replace(self.top, pinned=pinned))
        except (CantTell, TooLong) as doubt:
            return CantTell(str(doubt) or "too long")

    # Formulas

    def read(self, node, scope):
        self.spend()
        match node:
            case Number():
                return fmpq(node.value.numerator, node.value.denominator)
            case Name():
                if node.name in scope.variables:
                    return known(scope.variables[node.name])
                return self._named(node.name, (), scope)
            case Call() if node.primes:
                return self._primed(node, scope)
            case Call():
                return self._named(node.name, node.arguments, scope, node.given)
            case Negative():
                return self.subtract(ZERO, self.read(node.operand, scope))
            case Sum() | Product():
                found = self.read(node.operands[0], scope)
                for sign, part in zip(node.operators, node.operands[1:], strict=True):
                    step = (self.add, self.subtract, self.multiply, self.divide)["+-*/".index(sign)]
                    found = step(found, self.read(part, scope))
                return found
            case Power():
                return self.power(self.read(node.base, scope), self.read(node.exponent, scope))
            case Conditional():
                return self._conditional(node, scope)
            case Chain():
                return some((partial(self._compare, *x, scope) for x in _links(node)), False)
            case Logic(_, "not", (part,)):
                return not self.read(part, scope.negated())
            case Logic(_, "and" | "or" as word, parts):
                return some((partial(self.read, each, scope) for each in parts), word == "or")
            case Logic(_, "implies", (one, other)):
                unmet = Logic(0, "not", (one,))
                return some(partial(self.read, each, scope) for each in (unmet, other))
            case Logic(_, "iff", (one, other)):
                return self.read(one, scope.both_ways()) == self.read(other, scope.both_ways())
            case Quantifier():
                return self._quantifier(node, scope)
            case Bounded():
                return self._bound(node, scope)
        raise AssertionError(node)

    def _conditional(self, node, scope):
        """A kink in the test stays counted, for the comparison or the extremum around it."""
        before, test = self.kinks, node.test
        if scope.quantified and isinstance(test, Chain) and len(test.operators) == 1:
            is_met = self._related(*next(_links(test)), scope)
        else:
            is_met = self.read(test, scope.both_ways())
        found = self.read(node.then if is_met else node.otherwise, scope)
        if isinstance(found, bool) and self.kinks != before:
            self.kinks = before
            raise CantTell("a kink in the test between two statements")
        return found

    def _related(self, left, relation, right, scope):
        x, y = self.read(left, scope), self.read(right, scope)
        if isinstance(x, Group):
            return (x == y) == (relation == "==")
        return x is not None and y is not None and self.order(x, y) in _SIGNS[relation]

    def _compare(self, left, relation, right, scope):
        before = self.kinks
        found = self._related(left, relation, right, scope)
        missed, self.kinks = self.kinks - before, before
        if missed and scope.passing is None:
            raise CantTell("whether a missing derivative is passed over")
        return scope.passing if missed else found

    def _split(self, name, scope):
        """A name without its ending, and the group that the ending stands for."""
        if scope.built_in or name not in self.own:
            for position in (n for n, letter in enumerate(name) if n and letter == "_"):
                ending = name[position + 1 :]
                if isinstance(found := scope.variables.get(ending), Group):
                    return name[:position], found.name
                if ending in self.tables:
                    return name[:position], ending
        return name, ""

    def _function(self, node, scope):
        """The name of a function that is handed on, with a group in place of a variable."""
        return "_".join(filter(None, self._split(node.name, scope)))

    def _named(self, name, nodes, scope, given=None):
        if not scope.built_in and name in scope.parameters:
            return known(scope.parameters[name])
        own = {} if scope.built_in else self.own
        if name not in own and (plain := _plain(name)) != name:
            return self.read(Call(0, plain, nodes) if nodes else Name(0, plain), scope)
        if not nodes and name in self.traits:
            return self._trait(name, scope)
        if not nodes and name in self.tables and name not in own:
            return Group(name)
        stem, ending = self._split(name, scope)
        if stem in own or stem in self.words:
            return self._defined(stem in own, stem, nodes, ending, scope)
        group = ending or scope.group
        if statistic := _STATISTIC.fullmatch(stem):
            mean = partial(self._mean, given=given, among=statistic[2], group=group, scope=scope)
            return mean(*nodes) if statistic[1] in "EP" else self._covariance(mean, nodes)
        if stem in vocabulary.SHAPES:
            return self._shape(stem, self._function(nodes[0], scope), scope)
        if stem in ("integral", "diff", "iterate", "quantile"):
            return getattr(self, f"_{stem}")(*nodes, scope)
        if stem == "sum":
            return self._series(*nodes, scope)
        arguments = [self.read(each, scope) for each in nodes]
        if stem in ("c", "rate"):
            read = self._cost if stem == "c" else self._rate
            if stem == "rate" and not group and scope.owner is None and self._has_no_top_rate():
                group = self.groups[0]
            if ending or scope.owner is None:
                return read(group, *arguments, scope)
            return read(scope.owner, *arguments, scope)
        return self._primitive(stem, arguments, group, scope)

    def _covariance(self, mean, nodes):
        means = [mean(each) for each in nodes]
        if any(each is None or infinite(each) for each in means):
            return None
        joint = mean(Product(0, (nodes[0], nodes[-1]), ("*",)))
        return self.subtract(joint, self.multiply(means[0], means[-1]))

    def _quantile(self, function, level, scope):
        if (level := self.read(level, scope)) is None:
            raise CantTell("a quantile at an undefined level")
        text = vocabulary.QUANTILE.format(f=self._function(function, scope))
        return self.read(parse(text), replace(scope, variables={"_level": level}))

    def _series(self, body, variable, first, last, scope):
        first, last = (int(self.read(each, scope)) for each in (first, last))
        scopes = (scope.having(**{variable.name: fmpq(n)}) for n in range(first, last + 1))
        return reduce(self.add, (self.read(body, each) for each in scopes), ZERO)

    def _defined(self, is_own, name, nodes, ending, scope):
        """A name means the same inside a mean as outside, unless it is handed the person."""
        definition = (self.own if is_own else self.words)[name]
        called = (
            {each.name for each in walk(definition.body) if isinstance(each, Call)}
            if is_own
            else ()
        )
        if nodes and definition.arguments[0] in called:
            body = calling(
                definition.body, definition.arguments[0], self._function(nodes[0], scope)
            )
            return self.read(body, replace(scope, variables={}))
        arguments = [self.read(each, scope) for each in nodes]
        of_points = self.space and all(isinstance(each, Name) for each in nodes)
        if is_own and name in self.reach and not self.probing and not of_points:
            for x in (sample(each) for each in arguments):
                if isinstance(x, fmpq) and not self._in_span(x):
                    self.reach[name] = max(self.reach[name], 1 if x >= 0 else 2)
            if any(each is None or infinite(each) for each in arguments):
                raise CantTell("a declared function at no real number")
        if any(each is None for each in arguments) and is_own:
            raise CantTell("a definition at an undefined argument")
        used = {_plain(x) for each in nodes for x in names(each)}
        personal = not ending and bool(used & {"l", "y"})
        if is_own and name not in self.reach and not personal and used & self.traits.keys():
            raise CantTell("whether a definition that is handed a trait is handed the person")
        owner = scope.owner if personal and name not in self.reach else None
        variables = dict(zip(definition.arguments, arguments, strict=True))
        inner = Scope(variables, scope.parameters, ending or scope.group, owner, not is_own)
        if self.traits and (personal or not scope.has_person):
            inner = replace(inner, traits=scope.traits)
        if is_own and scope.quantified:
            inner = replace(inner, passing=None, quantified=True)
        if scope.pinned and is_own:
            inner = replace(inner, pinned=scope.pinned)
        key = (is_own, name, inner.group, owner, *map(self._key, arguments))
        has_traits = inner.traits and (inner.traits.drawn or inner.has_person)
        if scope.parameters is not self.top.parameters or is_own or has_traits:
            return self.read(definition.body, inner)
        return self.remembered(key, partial(self.read, definition.body, inner))

    def _key(self, x):
        if isinstance(x, Varying):
            used = (max(pair) for pair in zip(x.top.degrees(), x.bottom.degrees(), strict=True))
            at = (str(each) for each, degree in zip(self.samples, used, strict=False) if degree > 0)
            return str(x.top), str(x.bottom), *at
        return str(x)

    def _primitive(self, name, arguments, group, scope):
        groups = [group] if group else self.groups
        match name, arguments:
            case "lo" | "hi" | "pi" | "oo" | "from_data", []:
                constants = {"lo": self.lo, "hi": self.hi, "pi": arb.pi(), "oo": inf}
                return constants.get(name, self.rows is not None)
            case _, [] if name in PAYOFFS:
                return self._formula(self.document.get(name, 1), scope)
            case "share", [] if group:
                return self._share(group, scope)
            case "_in_span", [x]:
                return self._in_span(x)
            case "min" | "max" | "abs", _ if any(each is None for each in arguments):
                return None
            case "abs", [x]:
                return self.multiply(fmpq(self.sign(x)), x)
            case "min" | "max", _:
                return self._extreme(arguments, 1 if name == "max" else -1)
            case "sqrt", [x]:
                return self.power(x, fmpq(1, 2))
            case "exp" | "log" | "erf" | "gamma" | "sin" | "cos" | "atan" | "tanh", [x]:
                return self.elementary(name, x)
            case "likelihood" | "move" | "accepts" | "feature", _:
                return self._of_points(name, arguments)
            case "_calibrated" | "_one_calibrated_group", []:
                plain = all(self._rate_text(each) == "l" for each in ("", *groups))
                plain &= self.rows is None and "scores" not in self.document
                return plain and (name == "_calibrated" or self.groups == ("",))
            case "_least_rate" | "_greatest_rate", [x]:
                rates = [self._rate(each, x, scope) for each in groups]
                return self._extreme(rates, -1 if name == "_least_rate" else 1)
            case "_best_listed", []:
                return self._best_listed(groups, scope)
        raise CantTell(f"the name {name}")

    def _extreme(self, values, sign):
        return reduce(lambda x, y: y if self.order(y, x) == sign else x, values)

    # Ranges

    def _ranges(self, ranges, scope):
        """Each new variable, with its values if they can be listed, and with the conditions that
        can be read once it has one."""

        def is_new(node):
            if not isinstance(node, Name) or node.name in scope.variables:
                return False
            taken = () if scope.built_in else (*scope.parameters, *self.own)
            stem, _ = self._split(_plain(node.name), here)
            taken = (*taken, *self.traits, *self.tables, *(["l"] if node.name == "ℓ" else []))
            return node.name not in (*taken, *variables) and stem not in (*_VALUES, *taken)

        conditions, variables, here = [], {}, scope
        for each in _listed(ranges, is_new):
            if isinstance(each, Chain):
                free = each.operands[1:2] if each.is_interval else each.operands
                variables |= {x.name: None for x in free if is_new(x)}
                conditions += [Chain(0, (x, y), (sign,)) for x, sign, y in _links(each)]
            elif isinstance(each, Call) and each.name == "feature":
                variables |= {x.name: self._points() for x in each.arguments if is_new(x)}
            elif isinstance(each, Call) and each.name == "group":
                name = each.arguments[0].name
                variables[name] = [Group(x) for x in self.tables]
                here = here.having(**{name: variables[name][0]})
            else:
                conditions.append(each)
        levels, order = [[] for _ in variables], list(variables)
        for each in conditions:
            used = {y for x in names(each) for y in (x, x.rpartition("_")[2])}
            last = max((order.index(x) for x in used if x in variables), default=0)
            levels[last].append(each)
        return list(zip(order, variables.values(), levels, strict=True))

    def _within(self, conditions, scope):
        plain = replace(scope, pinned={}, passing=None) if scope.quantified else scope
        return some((partial(self.read, each, plain) for each in conditions), False)

    def _quantifier(self, node, scope):
        decisive = node.name == "exists"
        agrees = not scope.quantified or scope.passing is not decisive
        passing = not decisive if agrees and scope.passing is not None else None
        levels = self._ranges(node.ranges, scope)
        pinned = {} if decisive else scope.pinned
        rest = {k: v for k, v in pinned.items() if k not in [level[0] for level in levels]}

        def over(levels, scope):
            if not levels:
                return self.read(node.body, scope)
            (name, listed, conditions), *inner = levels

            def at(x):
                here = scope.having(**{name: x})
                return over(inner, here) if self._within(conditions, here) else not decisive

            if name in pinned:
                return at(known(pinned[name]))
            if listed:
                return some((partial(at, x) for x in listed), decisive)
            found = [each.found for each in self.cells(at, stop=lambda x: x is decisive)]
            thunks = [partial(known, each) for each in found]
            if not self.samples and any(isinstance(each, CantTell) for each in found):
                low = fmpq(-2) if infinite(self.lo) else self.lo
                width = fmpq(4) if infinite(self.hi) else self.hi - low
                thunks += [partial(at, low + width * fmpq(n, 4)) for n in range(5)]
            return some(thunks, decisive)

        # No point moves with a group.
        passing = None if all(listed for _, listed, _ in levels) else passing
        scope = replace(scope, passing=passing, quantified=True, pinned=rest)
        if decisive or scope.has_person or not self.traits:
            return over(levels, scope)
        return self._drawing(partial(over, levels), replace(scope, traits=Traits(False)))

    def _along(self, level, body, scope, *, turning=False):
        """The cells of one variable's range, with the body's value in each.

        `turning` is for an extremum: it cuts where the body turns, and leaves out the kinks.
        """
        name, listed, conditions = level

        def at(x):
            here = scope.having(**{name: x})
            if not self._within(conditions, here):
                return "outside"
            before, found = self.kinks, self.signed(body(here))
            if turning and self.kinks != before:
                self.kinks = before
                if listed:
                    raise CantTell("whether a group's kink is left out, or passed over")
                return "kink"
            if turning and isinstance(found, Varying):
                self.sign(self.slope(found))
            return found

        cells = [Cell(at(x), x, x, True) for x in listed] if listed else self.cells(at)
        if any(each.found == "kink" and not each.is_point for each in cells if _is_mark(each)):
            raise CantTell("a kink that stays while the variable moves")
        return [each for each in cells if not _is_mark(each)]

    def _bound(self, node, scope):
        scope = replace(scope, pinned={}, passing=False, quantified=False)
        first, *inner = self._ranges(node.ranges, scope)
        before, body = self.kinks, partial(self.read, node.body)
        try:
            if node.name in ("sup", "inf"):
                members = self._along(first, body, replace(scope, quantified=True))
                return self._edge(members, node.name == "sup")
            if node.name == "sum":
                return self._total([first, *inner], body, scope)
            if node.name == "_unbroken":
                return self._unbroken(self._along(first, body, scope))
            sign = 1 if "max" in node.name else -1
            scope = replace(scope, passing=None, quantified=True)
            if node.name.startswith("arg"):
                return self._best_point(self._along(first, body, scope, turning=True), sign)
            return self._best([first, *inner], body, sign, scope)
        finally:
            self.kinks = before

    def _total(self, levels, body, scope):
        first, *inner = levels
        before = self.kinks
        cells = self._along(first, partial(self._total, inner, body) if inner else body, scope)
        if self.kinks != before:
            raise CantTell("a missing derivative in a sum over groups")
        return reduce(self.add, (each.found for each in cells), ZERO)

    def _edge(self, cells, highest):
        for cell in reversed(cells) if highest else cells:
            if known(cell.found):
                return cell.high if highest else cell.low
        return -inf if highest else inf

    def _ends(self, cell):
        return [self.limit(cell.found, x) for x in (cell.low, cell.high)]

    def _best(self, levels, body, sign, scope):
        first, *inner = levels
        at = partial(self._best, inner, body, sign) if inner else body
        cells = self._along(first, at, scope, turning=True)
        values = [x for each in cells if known(each.found) is not None for x in self._ends(each)]
        if cells and not values:
            raise CantTell("the bound of what is nowhere defined")
        return self._extreme([-sign * inf, *values], sign)

    def _best_point(self, cells, sign):
        ends = [(each, self._ends(each)) for each in cells if known(each.found) is not None]
        best = self._extreme([-sign * inf, *(x for _, pair in ends for x in pair)], sign)
        return next((x.low for x, pair in ends if not any(self.order(y, best) for y in pair)), inf)

    def _unbroken(self, cells):
        if any(each.found is None or infinite(each.found) for each in cells):
            return False
        for left, right in pairwise(cells):
            x, y = self.limit(left.found, left.high), self.limit(right.found, right.low)
            if infinite(x) or infinite(y) or self.order(x, y):
                return False
        return True

    def _shape(self, shape, name, scope):
        if shape == "continuous" and self._split(name, scope)[0] == "c":
            return self._named(f"_continuous_cost{name[1:]}", (), replace(scope, pinned={}))

        def on(domain):
            x, z = domain.format("_x"), domain.format("_z")
            text = vocabulary.SHAPES[shape].format(f=name, x=x, z=z)
            return self.read(parse(text), replace(scope, variables={}, pinned={}))

        if name not in self.reach or scope.built_in:
            return on(vocabulary.DOMAINS[0])
        if stated := self.document.get("domains", {}).get(name):
            return on(vocabulary.DOMAINS[("[lo, hi]", "[0, oo)", "(-oo, oo)").index(stated)])
        # The domain holds every call that was seen, and the reals hold the domain.
        self.probing += 1
        try:
            least = doubting(partial(on, vocabulary.DOMAINS[self.reach[name]]))
            if least is False and self.reach[name] == 0 and self.sign(self.lo) < 0:
                # The span doesn't lie in [0, oo), which may be the domain.
                least = doubting(partial(on, vocabulary.DOMAINS[1]))
            if least is False or on(vocabulary.DOMAINS[-1]):
                return least is not False
            raise CantTell("the domain of a declared function")
        finally:
            self.probing -= 1

    # Calculus

    def _primed(self, node, scope):
        lower = replace(node, primes=node.primes - 1, arguments=(Name(0, "_p"),))
        point = self.read(node.arguments[0], scope)
        used = set(names(node.arguments[0]))
        # A point such as min(t, 1/2) may stay on a kink while the variable moves.
        moves = bool(used & scope.variables.keys()) and not used & {"min", "max"}
        return self._derivative(lambda x: self.read(lower, scope.having(_p=x)), point, moves, scope)

    def _diff(self, body, variable, scope):
        name = variable.name

        def at(x):
            if name in scope.variables:
                return self.read(body, scope.having(**{name: x}))
            return self.read(body, replace(scope, parameters=scope.parameters | {name: x}))

        return self._derivative(at, self.read(variable, scope), name in scope.variables, scope)

    def _derivative(self, function, point, moves, scope):
        if point is None or infinite(point):
            return None
        before, self.probing = self.kinks, self.probing + 1
        try:
            values = self.cells(lambda x: self.signed(function(x)), near=point)
            slopes = self.cells(lambda x: self.slope(function(x)), near=point)
        finally:
            missed, self.kinks, self.probing = self.kinks - before, before, self.probing - 1
        here = self.limit(values[1].found, point)
        # At an end of the span, the manual settles it only if there is nothing beyond.
        sides = [
            n for n, end in ((0, self.lo), (2, self.hi))
            if self.order(point, end) or known(values[n].found) is not None
        ]  # fmt: skip
        found = [self.limit(slopes[n].found, point) for n in sides]
        if all(each is None for each in found):
            return None
        if any(each is None for each in found):
            raise CantTell("a derivative that is missing on one side only")
        limits = [self.limit(values[n].found, point) for n in sides]
        finite = not any(each is None or infinite(each) for each in (here, *limits, *found))
        unbroken = finite and not any(self.order(here, each) for each in limits)
        if unbroken and not self.order(found[0], found[-1]):
            return found[0]
        at_an_end = not all(self.order(point, end) for end in (self.lo, self.hi, ZERO))
        if (at_an_end and len(sides) == 2) or (scope.quantified and not moves) or missed:
            raise CantTell("a missing derivative that the manual doesn't settle")
        self.kinks += 1
        return None

    def _integral(self, body, variable, low, high, scope):
        low, high, before = self.read(low, scope), self.read(high, scope), self.kinks
        if low is None or high is None:
            return None
        if self.order(low, high) > 0:
            raise CantTell("an integral whose ends are not in order")
        inner = replace(scope, passing=False, quantified=False)
        found = self.integral(
            lambda x: self.read(body, inner.having(**{variable.name: x})), low, high
        )
        self.kinks = before
        return found

    def _iterate(self, function, start, times, scope):
        for _ in range(int(self.read(times, scope))):
            start = Call(0, function.name, (start,))
        return self.read(start, scope)


def _is_mark(cell):
    return isinstance(cell.found, str)


def _plain(name):
    """A built-in name that is typed as on paper."""
    for sign, plain in () if name.isascii() else vocabulary.PAPER_NAMES.items():
        if name == sign or (sign[0] == "τ" and name.startswith(sign)):
            return name.replace(sign, plain)
    return name


def _links(chain):
    return zip(chain.operands, chain.operators, chain.operands[1:], strict=False)


def _listed(ranges, is_new):
    """The ranges, with `0 <= t, u <= 1` written as one chain for each variable."""
    ranges, found, seen = list(ranges), [], set()

    def fresh(node):
        return is_new(node) and node.name not in seen

    while ranges:
        first = ranges.pop(0)
        count = next((n for n, each in enumerate(ranges) if not fresh(each)), None)
        last = None if count is None else ranges[count]
        opens = isinstance(first, Chain) and len(first.operands) == 2 and fresh(first.operands[1])
        if (
            opens
            and isinstance(last, Chain)
            and fresh(last.operands[0])
            and last.operands[0] != first.operands[1]
        ):
            for name in (first.operands[1], *ranges[:count], last.operands[0]):
                operands = (first.operands[0], name, *last.operands[1:])
                found.append(Chain(0, operands, (*first.operators, *last.operators)))
            del ranges[: count + 1]
        else:
            found.append(first)
        seen |= {name for each in found for name in names(each)}
    return found
