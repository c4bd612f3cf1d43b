"""A Hypothesis strategy for claims, each with a model that fills its blanks.

A whole model is drawn first, and then some of its parts are moved out of the claim. So every claim
comes with one model in which the reference reading can judge what is said of all of them.
"""

import random
import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import chain, count

import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.meaning.grammar import DECLARATIONS, FORMULAS, GROUP_NAMES, SCALES, SLIPS, WORDS
from tests.meaning.layout import groups_of, overlaid
from tests.meaning.rewrites import REWRITES
from tests.meaning.writing import parse, parse_definition, written

PAYOFFS = ("benefit", "false_positive_penalty", "false_negative_penalty")
TABLE = "scores.csv"
_OF_A_CLAIM = ("assume", "conclude", "hints", "models", "expect", "repairs", "define", "domains")
_RULES = WORDS | FORMULAS | SLIPS
_HOLE = re.compile(r"\{(=?)(\w+)(?::([^{}]*))?\}")
_NESTING = re.compile(r"\{=?(number|curve|personal|personal_test|test|statement|with_trait)\b")
_TRAITS = re.compile(r"\b(theta|noise)\b")
OPEN_PERCENT = 3
_DEPTH = 3


@dataclass(frozen=True)
class Case:
    """`model` is a file for `--model`, `values` are for `--set`, and `table` is the data's text.

    `terms` are expressions to evaluate. `variants` are other pairs of a model and values, and
    `rival` has keys that overrule what the claim says by silence. `slip` says why the claim must be
    refused, and `extras` names the dearer things to try.
    """

    claim: dict
    model: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)
    table: str | None = None
    terms: tuple[str, ...] = ()
    rewrite: str | None = None
    variants: tuple[tuple[dict, dict], ...] = ()
    rival: dict = field(default_factory=dict)
    witness: dict | None = None
    slip: str | None = None
    extras: tuple[str, ...] = ()

    @property
    def filled(self):
        return overlaid(self.claim, self.model)

    @property
    def with_example(self):
        """The claim with its model as its `[example]`, so `filled` is that example's reading."""
        return self.claim | {"example": self.model | {"at": self.values}}

    @property
    def model_file(self):
        """A model says by silence that it has the scale [0, 1], and that its groups pay the
        top-level cost at its rate, and have the top-level traits."""
        silent = ("cost", "rate", "traits", "theta", "noise")
        own = (x.get(key, "any") for x in groups_of(self.claim).values() for key in silent)
        if not groups_of(self.model) or all(each == "any" for each in own):
            scale = {"scores": self.claim["scores"]} if "scores" in self.claim else {}
            return self.model and scale | self.model
        return {key: value for key, value in self.filled.items() if key not in _OF_A_CLAIM}

    def __str__(self):
        files = {"claim.toml": self.claim, "--model": self.model_file, "--set": self.values}
        texts = {name: tomli_w.dumps(keys) for name, keys in files.items()} | {TABLE: self.table}
        whole = "".join(f"# {name}\n{text}" for name, text in texts.items() if text)
        return re.sub(r",?\n *(?=\])|(?<=\[)\n +|\n(?= |\n)", "", whole.replace("    ", " "))


_below = cache(lambda size: st.integers(0, size - 1))


class _Author:
    def __init__(self, draw):
        self.draw, self.tags, self.variables = draw, set(), iter(())
        self.groups, self.ends, self.group_variables = (), (0, 1), iter(())

    def chance(self, percent):
        return self.draw(_below(100)) >= 100 - percent

    def pick(self, options):
        return options[self.draw(_below(len(options)))]

    def text(self, template):
        self.variables = chain("tuzwvsr", (f"x{n}" for n in count(1)))
        self.group_variables = chain("gj", (f"g{n}" for n in count(1)))
        return self._filled(template, 0)

    def formula(self, template):
        return written(parse(self.text(template)))

    def _filled(self, template, depth):
        for mark in ("$1", "$2", "$g", "$h"):
            unused = self.variables if mark[1].isdigit() else self.group_variables
            template = template.replace(mark, next(unused) if mark in template else "")
        kept = {}
        while hole := _HOLE.search(template):
            same, kind, argument = hole.groups()
            if kind in ("at", "place"):
                text = self._scaled(argument, is_back=kind == "place")
            else:
                text = kept[kind] if same and kind in kept else self._drawn(kind, depth)
                kept |= {kind: text} if same else {}
                if argument is not None:
                    text = text.replace("_@", f"_{argument}").replace("@", f"({argument})")
                text = f"({text})" if kind in FORMULAS or kind in SLIPS else text
            template = template[: hole.start()] + text + template[hole.end() :]
        return template

    def _scaled(self, text, is_back):
        low, high = map(Fraction, self.ends)
        if (low, high) == (0, 1):
            return text
        if is_back:
            return f"(({text} - {low})/({high - low}))"
        if text[0].isdigit():
            return f"({low + (high - low) * Fraction(text)})"
        return f"({low} + {high - low}*{text})"

    def _drawn(self, kind, depth):
        if kind in ("first", "second", "name"):
            return self.pick(self.groups) if kind == "name" else self.groups[kind == "second"]
        rules = [each for each in _RULES[kind] if each.fits(self.tags)]
        if depth >= _DEPTH:
            rules = [each for each in rules if not _NESTING.search(each.template)] or rules[:1]
        rule = self.pick([each for each in rules for _ in range(each.weight)])
        return self._filled(rule.template, depth + 1)

    def declare(self, document, values, chances):
        """Each definition may use the names before it."""
        for name, percent in chances.items():
            if self.chance(percent):
                key, templates, options = DECLARATIONS[name]
                text = self.text(self.pick(templates))
                if options:
                    values[name] = self.pick(options)
                else:
                    text = f"{text.partition(' = ')[0]} = {written(parse_definition(text).body)}"
                document.setdefault(key, []).append(text)
                self.tags.add(name)


def _space(author):
    points = range(author.pick([2, 3, 3, 4]))
    likelihoods = [author.pick(["1/4", "1/2", "3/4", "1"]) for _ in points]
    prices = ["0", "1/2", "1", "2"]
    space = {
        "likelihoods": likelihoods,
        "costs": [["0" if x == z else author.pick(prices) for z in points] for x in points],
        "accepts": [author.chance(50) for _ in points],
    }
    if author.chance(40):
        space["masses"] = [f"{x + 1}/{sum(points) + len(points)}" for x in points]
    if author.chance(20):
        space["names"] = [f"grade {x + 1}" for x in points]
    return {"features": space}


def _table(author):
    keys, header = {"data": TABLE}, ["score", "label", "group", "weight"]
    labels = ["0", "0.25", "0.5", "0.75", "1"]
    if author.chance(15):
        keys["columns"] = dict(zip(header, ["fico", "status", "region", "count"], strict=True))
        header = list(keys["columns"].values())
    if author.chance(15):
        keys["positive"], labels = "repaid", ["repaid", "defaulted"]
    keys |= {"better": author.pick(["lower", "higher"])} if author.chance(15) else {}
    keys |= {"score_step": 1} if author.chance(10) else {}
    rows, start = [header], author.pick([2, 2, 2, 0, -1])
    is_named = author.groups not in ((), ("a", "b")) and author.chance(70)
    regions = author.groups if is_named else ("north", "south", "east", "west")
    for group in regions[: max(len(author.groups), 2)]:
        own = labels
        if group == regions[1] and "groups" in author.tags and author.chance(20):
            own = labels[-1:] if "positive" in keys else labels[:1]
            author.tags.add("barren")
        for step in (author.pick([1, 2, 4]), author.pick([0.5, 1]), 0):
            rows.append([str(start + step), author.pick(own), group, author.pick("1112230")])
    rows.append([str(start + 2), labels[0], regions[0], "1"])
    text = "".join(",".join(row) + "\n" for row in rows)
    if author.chance(10):
        keys["decimal"], text = ",", text.replace(",", ";").replace(".", ",")
    elif author.chance(5):
        keys |= {"data": "scores.xlsx", "sheet": "applicants"}
    pairs = zip(author.groups, regions, strict=False)
    return keys | _grouped({x: {} if is_named else {"name": y} for x, y in pairs}), text


def _grouped(groups):
    return groups if tuple(groups) in ((), ("a", "b")) else {"groups": groups}


def _people(author):
    def law():
        return {"positives" if author.chance(25) else "population": author.text("{law}")}

    groups = {name: law() for name in author.groups}
    keys = {} if groups else law()
    # On another scale, a rate that is left out is unknown.
    is_needless = all("positives" in each for each in groups.values() or [keys])
    if author.chance(30 if "unit" in author.tags else 70 if is_needless else 100):
        keys["rate"] = author.formula("{rate}")
    for name in author.groups[1:]:
        if author.chance(25):
            groups[name] = dict.fromkeys(groups[name], "same")
    for each in groups.values():
        if author.chance(20):
            each["rate"] = author.formula("{own_rate}")
    for each in groups.values() or [keys]:
        # A law that puts positives where the rate is 0 is refused.
        rate = f" {keys.get('rate')} {each.get('rate')} "
        if "positives" in each and re.search(r"(?<!-) 0[ )]", rate) and author.chance(70):
            each["population"] = each.pop("positives")
    if groups and author.chance(6):
        groups[author.groups[1]] = {"population": author.text("{law}"), "rate": "0"}
        author.tags.add("barren")
    if groups and author.chance(30):
        groups[author.pick(author.groups)]["share"] = author.text("{share}")
    if author.groups[2:] and author.chance(20):
        groups[author.pick(author.groups)]["share"] = "1/20"
    return keys | _grouped(groups)


def _setting(author, is_open):
    """Draw the tags that all else depends on, and return the keys that they call for."""
    setting, keys = author.pick(["line"] * 7 + ["table"] * 2 + ["space"]), {}
    author.tags |= {setting, *(["open"] if is_open else [])}
    if setting != "space" and author.chance(50):
        author.groups = author.pick(GROUP_NAMES)
        author.tags |= {"groups", *(["ab"] if {"a", "b"} <= set(author.groups) else [])}
    if setting == "line" and author.chance(25):
        keys["scores"], author.ends, tags = author.pick(SCALES)
        author.tags |= {"scaled", *tags.split()}
    elif setting != "table":
        author.tags.add("unit")
    author.tags |= {"inexact"} if author.chance(15 if "endless" in author.tags else 6) else set()
    return keys


def _traits(author, document):
    names = author.pick([["theta"]] * 4 + [["noise"]] * 2 + [["theta", "noise"]])
    document["traits"] = {name: author.text(f"{{{name}}}") for name in names}
    author.tags |= {"traits", *names}
    for keys in groups_of(document).values():
        if author.chance(20):
            own = {(name := author.pick(names)): author.text(f"{{{name}}}")}
            keys |= author.pick([own, {"traits": own}])


def _costs(author, document):
    is_typed = "traits" in author.tags and author.chance(60)
    document["cost"] = author.formula("{typed_cost}" if is_typed else "{cost}")
    groups = list(groups_of(document).values())
    for keys, percent in zip(groups, (10, 45, 20, 20), strict=False):
        if author.chance(percent):
            keys["cost"] = author.formula("{own_cost}")
    own = [keys["cost"] for keys in groups if "cost" in keys]
    author.tags |= {"discount"} if "c(l, t) - " in str(groups[1:2]) else set()
    author.tags |= {"typed"} if is_typed or _TRAITS.search(str(own)) else set()
    author.tags |= {"all_typed"} if is_typed and all("c(" in x for x in own) else set()


def _whole_model(author, is_open):
    document, values, table = _setting(author, is_open), {}, None
    author.declare(document, values, {"alpha": 35 if is_open else 20, "p": 8, "k": 4, "phi": 15})
    author.declare(document, values, {"beta": 5 if is_open else 0})
    if "space" in author.tags:
        document |= _space(author)
    else:
        keys, table = _table(author) if "table" in author.tags else (_people(author), None)
        document |= keys
        if author.chance(16):
            _traits(author, document)
        _costs(author, document)
        author.declare(document, values, {"pay": 8, "K": 0 if "typed" in author.tags else 12})
    document |= {key: author.text("{payoff}") for key in PAYOFFS if author.chance(15)}
    author.declare(document, values, {"C": 15, "fine": 6, "rises": 3})
    author.declare(document, values, {"gap": 8 if author.groups else 0})
    return document, values, table


def _blank_out(author, claim, values):
    """Move parts of the claim to a model of their own, which is returned."""
    if values and author.chance(30):
        return {}
    model, is_named = {}, re.compile("|".join(rf"\b{x}\b" for x in [*values, "phi"])).search

    def move(source, target, key, percent, *, silently):
        text = source.get(key)
        leans = isinstance(text, str) and re.search(r"benefit|\b(c|rate)\(", text)
        leans = leans or (text == "same" and author.chance(60))
        leans = leans or (key == "cost" and _TRAITS.search(str(text)))
        if text is not None and not leans and not is_named(str(text)) and author.chance(percent):
            target[key], source[key] = text, "any"
            if silently and author.chance(70):
                del source[key]

    move(claim, model, "features", 80, silently=False)
    move(claim, model, "cost", 60, silently=True)
    move(claim, model, "rate", 40, silently="scores" in claim)
    own = {name: {} for name in author.groups}
    pairs = [(groups_of(claim)[name], own[name]) for name in own]
    for source, target in pairs or [(claim, model)]:
        move(source, target, "population", 60, silently=True)
        move(source, target, "positives", 60, silently=True)
    for source, target in pairs:
        for key in ("cost", "rate", "share"):
            move(source, target, key, 40, silently=False)
    for source, target in [(claim, model), *pairs] if "traits" in claim else ():
        laws = {}
        for name in claim["traits"]:
            move(source.get("traits", {}), laws, name, 60, silently=False)
        target |= {"traits": laws} if laws else {}
    if "functions" in claim and author.chance(80):
        model["functions"], claim["functions"] = claim["functions"], ["phi(x)"]
    if any("traits" in each for each in own.values()):
        model = overlaid({"traits": claim["traits"]}, model)
    return model | _grouped(own) if model or any(own.values()) else {}


def _variant(author, model, values):
    """Another way to fill the same blanks, which leans to the edges of the class."""
    kinds = {"cost": "{odd_cost}", "rate": "{rate}", "population": "{law}", "positives": "{law}"}
    kinds |= {"theta": "{theta}", "noise": "{noise}"}
    tables = ("groups", "traits", *author.groups)
    author.tags -= {*values, "phi"}

    def redrawn(keys):
        found = {x: author.formula(kinds[x]) for x in keys if x in kinds and keys[x] != "any"}
        return keys | found | {x: redrawn(keys[x]) for x in keys if x in tables}

    return redrawn(model), {name: author.pick(DECLARATIONS[name][2]) for name in values}


def _rival(author):
    rate, traits = {"rate": author.formula("{rate}")}, {"traits": {"theta": "Uniform(1, 3)"}}
    options = [rate, rate, {"benefit": "3"}, {"false_positive_penalty": "3"}]
    options += [traits | {"cost": "theta*min(t - l, 1)"}]
    options += [{"scores": [-4, 900], "rate": "1/2"}] * ("endless" not in author.tags)
    of_one = [(1, {"cost": "c(l, t)/4"}), (1, {"rate": "1/8"}), (0, {"cost": "c(l, t) + 1"})] * 2
    for position, keys in [*of_one, (1, {"traits": {"theta": "Atom(1)"}})] if author.groups else ():
        groups = {name: {} for name in author.groups} | {author.groups[position]: keys}
        options.append(_grouped(groups) | (traits if "traits" in keys else {}))
    return author.pick(options)


def _slip(author, claim, values):
    """Plant a mistake, and say what it is."""
    fitting = [kind for kind, rules in SLIPS.items() if any(x.fits(author.tags) for x in rules)]
    fitting += ["parameter_that_is_no_real"] * 2 * ("alpha" in values)
    fitting += ["definition_that_hides_a_key", "backslash"] * ("line" in author.tags)
    fitting += ["trait_in_a_key", *["trait_outside_a_mean"] * 6] * ("traits" in author.tags)
    match kind := author.pick(fitting):
        case "parameter_that_is_no_real":
            values["alpha"] = author.pick(["oo", "sqrt(-1)", "1/0", "log(0)"])
        case "definition_that_hides_a_key":
            # A definition that a key calls is no slip.
            keys = str([claim.get(key) for key in ("cost", "a", "b", "groups")])
            hiding = ["c(x, z) = 4*(z - x)", "rate(x) = x/2", "benefit = 2"]
            hiding = [each for each in hiding if f"{each.partition('(')[0]}(" not in keys]
            claim |= {
                "define": [author.pick(hiding)],
                "conclude": {"first": author.formula("U({middle}) < 1/2")},
            }
            claim.pop("assume", None)
        case "trait_in_a_key":
            key = author.pick([*PAYOFFS, *["rate"] * ("line" in author.tags)])
            claim[key] = author.formula("1/(1 + {trait}^2)")
            claim["conclude"] = {"first": author.formula("tau_0 < {middle}")}
        case "backslash":
            claim["parameters"] = [*claim.get("parameters", ()), "\theta > 0"]
            claim["conclude"] = {"first": "\theta*U(1/2) < 1"}
            values["heta"] = "1"
        case _:
            claim["conclude"] = {"first": author.formula(f"{{{kind}}}")}
    return kind.replace("_", " ")


def _trimmings(author, claim):
    """Keys that may change no verdict."""
    if author.chance(5):
        claim |= {"format": 1, "title": "A claim", "source": "Drawn", "notes": "At random."}
        claim |= {"repairs": "theorem-3-1", "expect": author.pick(["proved", "refuted", "vacuous"])}
    if author.chance(4) and "space" not in author.tags:
        split, point = author.formula("{number} < {number}"), author.formula("{threshold}")
        claim["hints"] = {"split": [split], "witnesses": [point], "steps": [split]}
        claim["hints"] |= {"lemmas": ["theorem-3-1"]} if author.chance(10) else {}
        claim["hints"] |= {"weaker": ["theorem-4-1-weak"]} if author.chance(15) else {}


def _rewrite(author, claim):
    """The name of a rewrite that changes the claim."""
    names = list(REWRITES)
    while REWRITES[name := author.pick(names)](claim) == claim:
        names.remove(name)
    return name


@st.composite
def cases(draw, open_percent=OPEN_PERCENT):
    """`open_percent` of them leave something open, which takes far longer to check."""
    author = _Author(draw)
    is_open = author.chance(open_percent)
    claim, values, table = _whole_model(author, is_open)
    if author.chance(45 if is_open else 15):
        kinds = author.pick([["condition"]] * 3 + [["condition"] * 2, ["statement"]])
        claim["assume"] = {f"given{n}": author.formula(f"{{{x}}}") for n, x in enumerate(kinds)}
    claim["conclude"] = {
        name: author.formula("{fact}" if is_open and author.chance(60) else "{statement}")
        for name in ("first", "second")[: 1 + author.chance(10)]
    }
    if "phi" in author.tags and author.chance(10):
        claim["domains"] = {"phi": author.pick(["[lo, hi]", "[0, oo)", "(-oo, oo)"])}
    if author.chance(5):
        claim["models"] = author.pick(["some", "some", "all"])
    _trimmings(author, claim)
    if not is_open and author.chance(3):
        slip = _slip(author, claim, values)
        return Case(claim, values=values, table=table, slip=slip)
    terms = () if is_open else (author.formula("{number}"),)
    at = {"t": author.formula("{middle}")} if author.chance(50) else {}
    chances = {"open": 100, "why": 12, "undecided": 12} if is_open else {"define": 30}
    chances |= {"closed form": 15, "negation": 10, "replay": 15}
    model = _blank_out(author, claim, values) if is_open or author.chance(10) else {}
    return Case(
        claim,
        model=model,
        variants=tuple(_variant(author, model, values) for _ in range(3 * is_open)),
        values=values,
        table=table,
        terms=terms,
        rewrite=_rewrite(author, claim) if author.chance(25) else None,
        rival=_rival(author) if is_open and "line" in author.tags else {},
        witness=at if author.chance(6) else None,
        extras=tuple(name for name, percent in chances.items() if author.chance(percent)),
    )


@cache
def _fuzzer(open_percent):
    """A function from bytes to nothing, and the list in which it leaves the case that it drew."""
    found = []

    @settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(cases(open_percent))
    def keep(case):
        found.append(case)

    return keep.hypothesis.fuzz_one_input, found


def drawn(seed, index, open_percent=OPEN_PERCENT):
    """The case with this number in this seed's sequence."""
    source, (feed, found) = random.Random(f"{seed} {index}"), _fuzzer(open_percent)
    while not found:
        feed(source.randbytes(4096))
    return found.pop()
