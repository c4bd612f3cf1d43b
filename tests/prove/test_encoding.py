"""The solver reads infinite and undefined values as the evaluator does."""

import random

from verify._core.build import ONE, OO, UNDEFINED, ZERO, neg, negate, num
from verify._core.evidence import Fails, Holds
from verify._core.terms import Add, Call, Compare, Cost, Defined, Div, If, Max, Min, Mul, Pow
from verify._evaluate import decide
from verify._language import from_document
from verify._prove.kernel.checker import new_context
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.solver import is_unsatisfiable, script

CLAIM = from_document({"cost": "t - l", "population": "Uniform(0, 1)"})
LEAVES = [
    ZERO,
    ONE,
    num(-2),
    num(1, 3),
    OO,
    neg(OO),
    UNDEFINED,
    Cost("", ONE, ZERO),
    Cost("", ZERO, num(2)),
]


def term(draw, depth):
    if not depth:
        return draw.choice(LEAVES)
    x, y = term(draw, depth - 1), term(draw, draw.randrange(depth))
    return draw.choice(
        [
            Add((x, y)),
            Mul((x, y)),
            Div(x, y),
            Min(x, y),
            Max(x, y),
            Call("abs", x),
            Pow(x, num(draw.choice([2, 3, -1]))),
            If(Compare("<", x, y), y, ONE),
        ]
    )


def test_closed_statements_have_the_evaluators_truth():
    draw, encoder, facts, truths = random.Random(0), Encoder(new_context(CLAIM)), [], []
    for _ in range(600):
        x, y = term(draw, draw.randrange(3)), term(draw, draw.randrange(2))
        statement = draw.choice([Defined(x), *(Compare(r, x, y) for r in ("<", "<=", "==", "!="))])
        decision = decide(statement, CLAIM.model)
        assert isinstance(decision, Holds | Fails)
        truths.append(isinstance(decision, Holds))
        facts.append(encoder.statement(negate(statement) if truths[-1] else statement))
    assert 100 < sum(truths) < 500
    assert is_unsatisfiable(script(encoder, [f"(or {' '.join(facts)})"]), 10**6, 0)
