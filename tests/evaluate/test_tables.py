from fractions import Fraction as Q
from itertools import pairwise
from random import Random

import pytest

from tests.evaluate.drawing import given
from verify._core.build import OO, num
from verify._core.evidence import Holds, NoValue
from verify._evaluate import decide


def table(folder, rows, cost):
    path = folder / "scores.csv"
    lines = (f"{score},{label},{group}" for score, label, group in rows)
    path.write_text("\n".join(["score,label,group", *lines]))
    return given(cost, data=str(path), a={"name": "north"}, b={"name": "south"})


@pytest.mark.parametrize("seed", range(6))
def test_a_table_agrees_with_its_rows(tmp_path, seed):
    random = Random(seed)
    rows = [(300, 1, "south"), (320, 1, "north")]
    for group in ["north", "south"] * 20:
        score = random.randint(300, 320)
        rows.append((score, int(random.randint(295, 325) < score), group))
    drawn = table(tmp_path, rows, "(t - l)/4")

    def burden(group, t):
        costs = [max(t - score, Q(0)) / 4 for score, label, own in rows if label and own == group]
        return sum(costs, Q(0)) / len(costs)

    def accuracy(t):
        return Q(sum(label == (t - score <= 4) for score, label, _ in rows), len(rows))

    # Everything breaks at whole scores, and is linear between them.
    thresholds = [Q(top, 3) for top in range(900, 961)]
    gaps = [burden("south", t) - burden("north", t) for t in thresholds]
    for t, gap in list(zip(thresholds, gaps, strict=True))[::5]:
        assert drawn.value(f"G({t})").exact == num(gap)
        assert drawn.value(f"U({t})").exact == num(accuracy(t))
    assert drawn.value("maximum(lo <= t <= hi: U(t))").exact == num(max(map(accuracy, thresholds)))
    assert drawn.value("argmin(lo <= t <= hi: G(t))").exact == num(
        thresholds[gaps.index(min(gaps))]
    )
    assert drawn.value("minimum(lo <= t <= hi: G(t))").exact == num(min(gaps))
    never_falls = decide(drawn.lowered("nondecreasing(G)"), drawn.afresh()) == Holds()
    assert never_falls == all(before <= after for before, after in pairwise(gaps))


def test_a_body_that_is_not_affine_in_the_rate(tmp_path):
    rows = [(score, label, "north") for score in range(8) for label in (score > 3, score > 1)]
    drawn = table(tmp_path, [(s, int(y), g) for s, y, g in [*rows, (7, 1, "south")]], "t - l")
    assert drawn.value("E_a(rate_a(l)^2)").exact == num(9, 16)


def test_thousands_of_scores_are_decided(tmp_path):
    rows = [(score, 1, "south") for score in range(3000)]
    rows += [(score, 1, "north") for score in range(1, 3001)]
    drawn = table(tmp_path, rows, "(t - l)/100")
    statement = drawn.lowered("increasing(G) and disadvantaged_in_features and quasiconcave(U)")
    assert decide(statement, drawn.afresh()) == Holds()


def test_a_rate_keeps_its_sign_against_an_infinite_cost(tmp_path):
    rows = [(0, 1, "north")] * 3 + [(0, 0, "north"), (2, 1, "south"), (2, 0, "south")]
    drawn = table(tmp_path, rows, "(t - l)/(2 - t)")
    assert drawn.value("E_a((2*rate_a(l) - 1)*c(l, 2))").exact == OO
    assert drawn.value("E_b((2*rate_b(l) - 1)*oo)").exact == num(0)
    assert isinstance(drawn.value("E_a((2*y - 1)*c(l, 2))"), NoValue)
    statement = drawn.lowered("forall 0 <= t <= 2: E_a((2*rate_a(l) - 1)*c(l, t)) >= 0")
    assert decide(statement, drawn.afresh()) == Holds()
