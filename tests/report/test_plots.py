"""What the plots show, against formulas worked by hand, and how they are drawn."""

import math
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.report import samples
from verify._check.claim import check
from verify._check.settings import Settings
from verify._core.errors import InputError
from verify._inspect.curves import Arc
from verify._report import saving
from verify._report.plots import draw, strokes
from verify._report.plots.chart import Chart, Panel, Series
from verify._report.plots.failure import failure_chart
from verify._report.plots.standard import chart

UNIFORM = {"cost": "4*(t - l)", "population": "Uniform(0, 1)"}
ATOM = {"cost": "3*(t - l)", "population": "1/2*Uniform(0, 1) + 1/2*Atom(1/3)"}
POWER = {**samples.PAIR, "parameters": ["q > 0"], "cost": "(t - l)^q"}


def plotted(model, *texts, kind="accuracy-and-burden", **values):
    return chart(samples.claim("model", **model), texts, kind, values)


def points(series):
    found = [point for arc in series.arcs for point in zip(arc.xs, arc.ys, strict=True)]
    assert len(found) > 20
    return found


def follows(series, formula):
    return all(y == pytest.approx(formula(x), abs=1e-5) for x, y in points(series))


def failure_of(**document):
    result = check(samples.claim("claim", **document), Settings())
    found = result.verdict.counterexample
    return failure_chart(result.claim, found.model, found.failure), found.failure


def test_accuracy_and_burden_with_their_thresholds():
    accuracy, burden = plotted(UNIFORM).panels
    assert follows(accuracy.series[0], lambda t: 0.5 + (m := max(t - 0.25, 0)) - m * m)
    assert follows(burden.series[0], lambda t: 4 * t**3 / 3)
    marks = {mark.label.latex.replace(" ", ""): mark.x for mark in accuracy.marks}
    assert marks == pytest.approx({r"\tau_{0}": 0.5, r"\tau_{N}": 0.625, r"\tau^{*}": 0.75})


def test_the_trade_off_pairs_the_two_at_one_threshold():
    [panel] = plotted(UNIFORM, kind="trade-off").panels
    for burden, accuracy in points(panel.series[0]):
        marginal = max((3 * burden / 4) ** (1 / 3) - 0.25, 0)
        assert accuracy == pytest.approx(0.5 + marginal - marginal**2, abs=1e-4)
    assert (panel.marks[-1].x, panel.marks[-1].y) == pytest.approx((9 / 16, 3 / 4))


def test_both_groups_distribution_functions():
    a, b = plotted(samples.PAIR, kind="distributions").panels[0].series
    assert follows(a, lambda x: x**3)
    assert follows(b, lambda x: x**2)


def test_the_gap_has_a_curve_for_each_value():
    gap, slope = plotted(POWER, kind="gap", q=["1", "2"]).panels
    assert [each.label for each in gap.series] == [each.label for each in slope.series]
    assert follows(gap.series[0], lambda t: t**3 / 3 - t**4 / 4)
    assert follows(gap.series[1], lambda t: t**4 / 6 - t**5 / 10)
    assert follows(slope.series[0], lambda t: t**2 - t**3)


def test_a_free_variable_can_be_swept():
    low, high = plotted(UNIFORM, "c(l, t)", l=["1/4", "1/2"]).panels[0].series
    assert follows(low, lambda t: max(4 * t - 1, 0))
    assert follows(high, lambda t: max(4 * t - 2, 0))


def test_a_jump_has_a_closed_dot_an_open_one_and_no_line():
    drawn = strokes.of(plotted(ATOM, "F_all(t)").panels[0].series[0].arcs)
    assert drawn.open_ends == (pytest.approx((1 / 3, 1 / 6), abs=1e-5),)
    assert drawn.closed_ends == (pytest.approx((1 / 3, 2 / 3), abs=1e-5),)
    assert sum(map(math.isnan, drawn.xs)) == 1


def test_a_kink_has_no_dots():
    drawn = strokes.of(plotted(UNIFORM, "U(t)").panels[0].series[0].arcs)
    assert drawn.open_ends == drawn.closed_ends == ()


def test_a_jump_in_accuracy_breaks_the_trade_off():
    drawn = strokes.of(plotted(ATOM, kind="trade-off").panels[0].series[0].arcs)
    [(burden, before)], [(same, after)] = drawn.closed_ends, drawn.open_ends
    assert (same, after - before) == pytest.approx((burden, 1 / 6), abs=1e-5)


def test_many_jumps_are_a_staircase():
    drawn = strokes.of([Arc((n, n + 1), (n, n), True, False) for n in range(30)])
    assert drawn.xs[:4] == (0, 1, 1, 2)
    assert drawn.open_ends == ()


def test_an_infinite_stretch_is_marked():
    [series] = plotted(UNIFORM, "t if t < 1/2 else oo").panels[0].series
    assert strokes.of(series.arcs).infinite == (pytest.approx((0.5, 1, math.inf), abs=0.01),)


def test_a_failure_is_marked_on_the_function_that_fails():
    found, failure = failure_of(**samples.PAIR, **samples.GROWS)
    t, u = (mark for mark in found.panels[0].marks if mark.y is not None)
    assert (t.x, u.x) == tuple(float(failure.at[name].value) for name in "tu")
    assert t.y == pytest.approx((t.x**2 - t.x**3) / 2 + t.x**3 / 3 - t.x**4 / 4)
    assert t.y >= u.y


@pytest.mark.parametrize(
    "statement",
    [
        "forall 0 < t < 1: E_pos(c(l, t)^2) < 1/2",
        "forall 0 < l < t < 1: c(l, t) < 1",
        "forall 0 < t < 1: t^2 > t/2",
        "forall 0 < t < 1: nash(t)",
        "B(tau_star) < 1/100",
    ],
)
def test_any_kind_of_failure_is_marked(statement):
    found, _ = failure_of(**UNIFORM, conclude={"it": statement})
    assert found.panels[0].marks
    assert draw.render(found, "svg")


@pytest.mark.parametrize(
    ("model", "texts", "values", "cause"),
    [
        ({"cost": "t - l"}, [], {}, "all given"),
        (POWER, [], {}, "try --set q="),
        (POWER, [], {"q": ["1", "-1"]}, "isn't met by q = -1"),
        (POWER, [], {"q": ["1"], "r": ["1"]}, "no parameter r to set"),
        (UNIFORM, ["c(l, t)"], {}, "one variable, not l and t"),
        (UNIFORM, ["B(tau_str)"], {}, "Did you mean tau_star"),
        (UNIFORM, ["nash(t)"], {}, "this is a statement"),
        (UNIFORM, ["1/(t - t)"], {}, "nothing to plot"),
        ({**UNIFORM, "cost": "l - t"}, [], {}, "cost"),
    ],
)
def test_what_cannot_be_plotted_is_refused(model, texts, values, cause):
    with pytest.raises(InputError, match=cause):
        plotted(model, *texts, **values)


def lines(*labels):
    series = (Series(x, (Arc((0, 1), (0, n), True, True),)) for n, x in enumerate(labels))
    return Chart((Panel(labels[0], "y", tuple(series)),), title=labels[0])


@pytest.mark.parametrize(
    ("form", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_each_format_gives_the_same_bytes_and_is_known_as_ours(tmp_path, form, start):
    data = draw.render(lines("a", "b"), form)
    assert data.startswith(start)
    assert data == draw.render(lines("a", "b"), form)
    assert b"CreationDate" not in data and b"dc:date" not in data
    saving.save({(path := tmp_path / f"plot.{form}"): data})
    assert path.read_bytes() != data and path.stat().st_size == len(data)
    saving.require_replaceable(path)
    if form == "png":
        Image.open(path).verify()


def test_curves_differ_without_colour():
    [axes] = draw.figure(lines(*"abcdef")).axes
    assert len({str(line._unscaled_dash_pattern) for line in axes.get_legend().get_lines()}) == 6


def test_a_label_stays_text():
    labels = (samples.HOSTILE, r"_$\nothing$ --> \$", "a\x00b\\")
    svg = ElementTree.fromstring(draw.render(lines(*labels), "svg"))
    assert not [each for each in svg.iter() if each.tag.endswith("script")]
    shown = draw.figure(lines(*labels)).axes[0].get_legend().get_texts()
    assert [each._preprocess_math(each.get_text()) for each in shown[:2]] == [
        (label, False) for label in labels[:2]
    ]
