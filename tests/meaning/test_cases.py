"""The generator reaches the whole language, so a new key or name fails here until it is drawn."""

import tomllib
from importlib.resources import files
from itertools import islice
from typing import get_args

import pytest
from flint import fmpq

from tests.meaning.cases import drawn
from tests.meaning.layout import groups_of
from tests.meaning.reference import Reference
from tests.meaning.rewrites import REWRITES
from tests.meaning.writing import parse, parse_definition, written
from verify._language import document, syntax

NAMED_IN_THE_MANUAL = """
    sqrt exp log erf gamma sin cos abs min max pi oo E E_pos E_neg P P_pos P_neg integral diff sup
    inf maximum minimum argmax argmin iterate lo hi from_data rate c tau_0 continuous benefit l y
    feature likelihood move accepts person Uniform Beta Normal Atom Density Cdf same any
    atan tanh Logistic Exponential ln sum group Var Var_pos Var_neg Cov Cov_pos Cov_neg
"""


@pytest.fixture(scope="module")
def sample():
    return [drawn(0, index, open_percent=20) for index in range(2000)]


@pytest.fixture(scope="module")
def trees(sample):
    texts = set()
    for case in (each for each in sample if not each.slip):
        texts |= {*case.terms, *case.claim["conclude"].values()}
        texts |= set(case.claim.get("assume", {}).values())
        for keys in (case.claim, *groups_of(case.claim).values()):
            texts |= {keys.get(key, "0") for key in ("cost", "rate", "population", "positives")}
    return [parse(text) for text in sorted(texts)]


def test_a_case_depends_only_on_its_seed_and_number(sample):
    assert drawn(0, 7, 20) == sample[7] != drawn(1, 7, 20)


def test_every_key_is_drawn(sample):
    keys = set()
    for case in sample:
        witness = {"witness": {"conclusion": 0, "at": 0}} if case.witness is not None else {}
        example = {"example": None} if "open" in case.extras and case.model else {}
        for key, value in (case.claim | witness | example).items():
            keys |= {key, *(f"{key}.{x}" for x in (value if isinstance(value, dict) else ()))}
    inner = {f"{table}.{key}" for table, names in document._TABLES.items() for key in names}
    assert {*document.KEYS, *inner} - keys == set()


def test_every_form_and_operator_is_drawn(trees):
    nodes = [node for tree in trees for node in syntax.walk(tree)]
    assert {type(node) for node in nodes} == set(get_args(syntax.Syntax))
    signs = {sign for node in nodes for sign in getattr(node, "operators", ())}
    assert signs == {"+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="}
    words = {node.operator for node in nodes if isinstance(node, syntax.Logic)}
    assert words == {"not", "and", "or", "implies", "iff"}
    assert {node.name for node in nodes if isinstance(node, syntax.Quantifier)} == {
        "forall",
        "exists",
    }
    for mark in ("primes", "given", "is_interval"):
        assert any(getattr(node, mark, None) for node in nodes), mark


def test_groups_are_drawn_in_every_binder(trees):
    nodes = (node for tree in trees for node in syntax.walk(tree) if hasattr(node, "ranges"))
    binders = {node.name for node in nodes if "group" in syntax.names(node.ranges[0])}
    assert binders == {"forall", "exists", "maximum", "minimum", "sum"}


def test_every_sign_is_typed(sample):
    rewrites = REWRITES["typing as on paper"], REWRITES["using other signs"]
    text = str([each(case.claim) for case in sample if not case.slip for each in rewrites])
    signs = "≤ ⩽ ≥ ⩾ ≠ − × · ∞ √ ² ⁻¹ π ℓ Φ τ₀ τ_0 τ_star ∀ ∃ ∈ ¬ ∧ ∨ ⇒ ⇔ => ** ln("
    assert [each for each in (*signs.split(), "for all") if each not in text] == []


def test_every_built_in_name_is_drawn(trees):
    lists = tomllib.loads(files("verify._language").joinpath("builtins.toml").read_text())
    defined = {parse_definition(text).name for texts in lists.values() for text in texts}
    wanted = {name for name in defined if name[0] != "_"} | set(NAMED_IN_THE_MANUAL.split())
    nodes = (node for tree in trees for node in syntax.walk(tree))
    assert wanted - {getattr(node, "name", "") for node in nodes} == set()


def test_features_are_drawn_together(sample):
    def features(case):
        claim, b = case.claim, case.claim.get("b", {})
        own = {f"b.{key}" for key in ("cost", "rate") if key in b}
        own |= {"endless"} if "oo" in str(claim.get("scores")) else set()
        options = {x for x in ("model", "values", "witness") if getattr(case, x)}
        return {*claim, *own, *options, *case.extras}

    seen = [features(case) for case in sample]
    anywhere = [
        "functions",
        "define",
        "benefit",
        "parameters",
        "model",
        "witness",
        "assume",
        "open",
    ]
    wider = ("scores", "endless", "groups", "traits")
    settings = ("b.cost", "b.rate", "data", "features", *wider)
    pairs = [{x, z} for x in (*anywhere, *settings) for z in anywhere]
    pairs += [{x, z} for x in (*wider, "data") for z in ("groups", "traits")]
    assert [pair for pair in pairs if not any(pair <= each for each in seen)] == []


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_changes_the_text(sample, name):
    assert any(REWRITES[name](case.claim) != case.claim for case in sample)


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_changes_no_value_of_the_reference(sample, name):
    def pairs():
        for case in (each for each in sample if each.terms and "phi" not in str(each)):
            asked = case.filled | {"conclude": {"term": case.terms[0]}}
            if (other := REWRITES[name](asked)) != asked:
                readings = ((Reference(x, case.values, case.table), x) for x in (asked, other))
                yield [each.value(x["conclude"]["term"]) for each, x in readings], case

    exact = (each for each in pairs() if all(isinstance(x, fmpq) for x in each[0]))
    found = list(islice(exact, 10))
    assert len(found) == 10
    assert [str(case) for (one, other), case in found if one != other] == []


def test_the_parser_has_the_precedence_of_the_manual(trees):
    text = "not a < -b^c^d*f/g - h and p or q implies r iff s"
    grouped = "((((not (a < ((-(b^(c^d)))*f/g) - h)) and p) or q) implies r) iff s"
    assert written(parse(grouped)) == text
    assert parse(grouped) == parse(text)
    assert all(parse(written(tree)) == tree for tree in trees)
