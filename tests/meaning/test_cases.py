"""The generator reaches the whole language, so a new key or name fails here until it is drawn."""

import tomllib
from importlib.resources import files
from typing import get_args

import pytest

from tests.meaning.cases import drawn
from tests.meaning.rewrites import REWRITES
from tests.meaning.writing import parse, parse_definition, written
from verify._language import document, syntax

NAMED_IN_THE_MANUAL = """
    sqrt exp log erf gamma sin cos abs min max pi oo E E_pos E_neg P P_pos P_neg integral diff sup
    inf maximum minimum argmax argmin iterate lo hi from_data rate c tau_0 continuous benefit l y
    feature likelihood move accepts person Uniform Beta Normal Atom Density Cdf same any
    atan tanh Logistic Exponential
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
        for keys in (case.claim, case.claim.get("a", {}), case.claim.get("b", {})):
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
    assert any(getattr(node, "primes", 0) for node in nodes)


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
    pairs = [{x, z} for x in (*anywhere, "b.cost", "b.rate", "data", "features") for z in anywhere]
    assert [pair for pair in pairs if not any(pair <= each for each in seen)] == []


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_changes_the_text(sample, name):
    assert any(REWRITES[name](case.claim) != case.claim for case in sample)


def test_the_parser_has_the_precedence_of_the_manual(trees):
    text = "not a < -b^c^d*f/g - h and p or q implies r iff s"
    grouped = "((((not (a < ((-(b^(c^d)))*f/g) - h)) and p) or q) implies r) iff s"
    assert written(parse(grouped)) == text
    assert parse(grouped) == parse(text)
    assert all(parse(written(tree)) == tree for tree in trees)
