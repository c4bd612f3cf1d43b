"""Figures 2 to 5 of the paper, and the trade-off that it doesn't draw for these scores."""

from verify._core.build import num
from verify._core.claim import Claim
from verify._core.model import Table
from verify._inspect.curves import Arc
from verify._language import revised, with_values
from verify._report.plots import standard
from verify._report.plots.chart import Chart, Panel, Series
from verify._report.plots.curves import Sweep, series
from verify._report.typeset.inline import Math

ALPHAS = Sweep("alpha", (num(1, 10), num(1, 2), num(1), num(2)))
KAPPAS = Sweep("kappa", (num(1), num(3, 2), num(2), num(3)))


def at(model: Claim, alpha: str = "1", kappa: str = "1") -> Claim:
    return with_values(model, {"alpha": alpha, "kappa": kappa})


def repayment(model: Claim) -> Chart:
    """The rates at the listed scores, joined by lines as in the paper."""
    curves = []
    for group, population in model.model.populations.items():
        table = population.law
        assert isinstance(table, Table)
        scores = tuple(score / table.scale for score in table.scores)
        rates = tuple(p / w for p, w in zip(table.positives, table.weights, strict=True))
        name = model.source.document[group]["name"]
        curves.append(Series(name, (Arc(scores, rates, True, True),)))
    return Chart((Panel(("Score ", Math("x")), "Share who repay", tuple(curves)),))


def gap(model: Claim, sweep: Sweep) -> Chart:
    curves = series(at(model), "G(t)", sweep, ())
    return Chart((Panel(standard.THRESHOLD, ("Social gap ", Math("G(t)")), curves),))


def common_cost(model: Claim) -> Claim:
    """The model in which b has no cost of its own, so that there is one best threshold."""
    return revised(model, b={"name": model.source.document["b"]["name"]})
