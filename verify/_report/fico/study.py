"""The FICO study, with Figures 2 to 5 of the paper. Each finding in its text is computed."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from verify._core.build import num
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Fails, Holds, Value
from verify._core.model import Table as Scores
from verify._core.printing import show
from verify._core.terms import Num, Statement, Term
from verify._evaluate import decide, value
from verify._inspect.curves import Arc
from verify._language import expression, revised, with_values
from verify._report.document import markup
from verify._report.document.markup import Block
from verify._report.fico.transrisk import Borrowers, ScoreRow, decimal
from verify._report.plots import standard
from verify._report.plots.chart import Chart, Panel, Series
from verify._report.plots.curves import Variation, series
from verify._report.typeset.inline import Code, Line, Math

# What the paper says of its sample, and the threshold that it calls usual for prime loans.
PAPER_SAMPLE = 301_536
PRIME = 58
_TRADE_OFF_ALPHAS = ("1/20", "1/10", "1/2", "1")
_DRAWN_ALPHA = "1/10"


def study(model: Claim, borrowers: Borrowers) -> markup.Document:
    blocks = (
        *_introduction(borrowers),
        *_assumptions(model, borrowers),
        *_gap(model),
        *_trade_off(_common_cost(model)),
        *_differences(borrowers),
    )
    return markup.Document("Credit scores: the case study of section 5", blocks)


def _introduction(borrowers: Borrowers) -> Iterator[Block]:
    rows = borrowers["white"]
    yield markup.Paragraph((
        "This repeats section 5 of Milli, Miller, Dragan and Hardt (2019) on the public TransRisk "
        f"tables. Group a is {_people(rows):,} white borrowers and group b is "
        f"{_people(borrowers['black']):,} black borrowers, at {len(rows)} scores from "
        f"{decimal(rows[0].score)} to {decimal(rows[-1].score)}. A positive is one who repays. "
        "A point of score costs ", Math(r"\alpha"), " in a and ", Math(r"\kappa\alpha"), " in b, "
        "where a loan is worth 1. Every check covers all thresholds in exact arithmetic, and "
        "numbers are rounded only to be printed. To ask questions of your own:",
    ))  # fmt: skip
    yield markup.Listing(
        f'verify eval fico.toml "G({PRIME})" --set alpha=1 --set kappa=2\n'
        "verify check section-5 --model fico.toml"
    )


def _assumptions(model: Claim, borrowers: Borrowers) -> Iterator[Block]:
    plain = _with_costs(model)
    yield markup.Heading(1, "The assumptions")
    checks: list[tuple[Line, Line]] = [
        ((words, Math(formula)), _finding(plain, text))
        for words, formula, text in (
            ("Dominance: ", r"F_b \ge F_a", "first_order_dominance"),
            ("Strictly, between the ends: ", "F_b > F_a", "disadvantaged_in_features"),
        )
    ]
    for group in ("white", "black"):
        falls = _falls(borrowers[group])
        words = f"Repayment never falls with the score, for {group} borrowers"
        checks.append((words, f"fails: it falls {falls}" if falls else "holds"))
    yield markup.Table(("Check", "Result"), checks, (3, 2))
    below_a, below_b = (float(_exact(plain, f"F_{group}({PRIME})")) for group in "ab")
    yield markup.Figure(
        "figure-2",
        standard.distributions(plain),
        f"Figure 2. The scores of those who repay: {below_b:.1%} of black and {below_a:.1%} of "
        f"white ones are at most {PRIME}, the usual threshold for a prime loan.",
    )
    yield markup.Figure(
        "figure-3", _repayment_chart(model), "Figure 3. The share who repay, by score."
    )


def _gap(model: Claim) -> Iterator[Block]:
    yield markup.Heading(1, "The social gap")
    rows = []
    for number, variation, words in (
        (4, ALPHAS, ("on a common cost, for several ", Math(r"\alpha"))),
        (5, KAPPAS, ("with ", Math(r"\alpha = 1"), ", for several ", Math(r"\kappa"))),
    ):
        caption = (f"Figure {number}. The gap ", words, ".")
        yield markup.Figure(f"figure-{number}", _gap_chart(model, variation), caption)
        for setting in variation.values:
            one = _with_costs(model, **{variation.name: show(setting)})
            alpha, kappa = (show(one.model.values[name]) for name in ("alpha", "kappa"))
            prime = f"{float(_exact(one, f'G({PRIME})')):.3f}"
            rows.append((alpha, kappa, prime, _finding(one, "increasing(G)")))
    header = ("α", "κ", f"Gap at {PRIME}", "The gap grows")
    yield markup.Table(header, list(dict.fromkeys(rows)), (1, 1, 2, 3))
    plain = _with_costs(model)
    features, costs = (_exact(plain, text) for text in (f"G({PRIME})", f"B_a({PRIME})"))
    both = _exact(_with_costs(model, kappa="2"), f"G({PRIME})")
    yield markup.Paragraph((
        f"At {PRIME}, with ", Math(r"\alpha = 1"), ", the difference in scores alone makes a gap "
        f"of {float(features):.2f}, and doubling the cost of a group with a's scores makes one of "
        f"{float(costs):.2f}. Together they make {float(both):.2f}, against a sum of "
        f"{float(features + costs):.2f}.",
    ))  # fmt: skip


def _trade_off(model: Claim) -> Iterator[Block]:
    yield markup.Heading(1, "Accuracy against burden")
    yield markup.Paragraph((
        "The paper doesn't show this for its data. On a common cost, a lender who ignores gaming "
        "uses ", Math(r"\tau_0"), ", and one who anticipates it uses ", Math(r"\tau^*"), ". "
        "Each cell gives the value at the first and then at the second.",
    ))  # fmt: skip
    rows = []
    for alpha in _TRADE_OFF_ALPHAS:
        one = _with_costs(model, alpha)
        ends = [_exact(one, name) for name in ("tau_0", "tau_star")]
        cells = [
            " to ".join(format(float(_exact(one, f"{measure}({t})")), form) for t in ends)
            for measure, form in (("U", ".2%"), ("B", ".3f"), ("G", ".3f"))
        ]
        rows.append((alpha, " to ".join(map(decimal, ends)), *cells))
    yield markup.Table(("α", "Threshold", "Accuracy", "Burden", "Gap"), rows, (1, 2, 3, 3, 3))
    drawn, setting = _with_costs(model, _DRAWN_ALPHA), Math(rf"\alpha = {_DRAWN_ALPHA}")
    caption = ("Accuracy and each group's burden, with ", setting, ".")
    yield markup.Figure("accuracy-and-burden", standard.accuracy_and_burden(drawn), caption)
    caption = ("Accuracy against the burden on both groups' positives, with ", setting, ".")
    yield markup.Figure("trade-off", standard.trade_off(drawn), caption)


def _differences(borrowers: Borrowers) -> Iterator[Block]:
    found: list[Line] = []
    if (total := sum(map(_people, borrowers.values()))) != PAPER_SAMPLE:
        found.append(
            f"The paper speaks of {PAPER_SAMPLE:,} scores. The totals of these tables' "
            f"{len(borrowers)} groups sum to {total:,}."
        )
    for group in ("white", "black"):
        if falls := _falls(borrowers[group]):
            found.append((
                f"The paper says that repayment rises with the score. For {group} borrowers it "
                f"falls {falls}. So a cost that is linear in the score is not outcome monotonic "
                "in the likelihood there, and Theorem 4.1 doesn't apply as it stands. ",
                Code("section-5"), " in the library gets its conclusion from dominance alone.",
            ))  # fmt: skip
    if missing := _missing([row.score for row in borrowers["white"]]):
        found.append(
            f"The tables have no row for {', '.join(map(decimal, missing))}. Each row is read as "
            "an atom at its score, with the step of the cumulative table as its mass."
        )
    yield markup.Heading(1, "Where the data and the paper differ")
    yield markup.Items(tuple(found)) if found else markup.Paragraph("No difference was found.")


def _people(rows: tuple[ScoreRow, ...]) -> int:
    return round(sum(row.people for row in rows))


def _falls(rows: tuple[ScoreRow, ...]) -> str | None:
    steps = [(x, z) for x, z in pairwise(row for row in rows if row.people) if z.repaid < x.repaid]
    if not steps:
        return None
    first, last = steps[0][0], steps[-1][1]
    return (
        f"at {len(steps)} step{'s' * (len(steps) > 1)}, from {float(first.repaid):.2%} at a score "
        f"of {decimal(first.score)} to {float(last.repaid):.2%} at {decimal(last.score)}"
    )


def _missing(scores: list[Fraction]) -> list[Fraction]:
    """The scores whose absence doubles the usual step."""
    step = min(z - x for x, z in pairwise(scores))
    return [x + step for x, z in pairwise(scores) if z - x == 2 * step]


def _exact(model: Claim, text: str) -> Fraction:
    term = expression(model, text)
    assert isinstance(term, Term)
    match value(term, model.model):
        case Value(exact=Num(number)):
            return number
    raise InputError(f"{text} is undefined for these tables: does anyone in each group repay?")


def _finding(model: Claim, text: str) -> str:
    statement = expression(model, text)
    assert isinstance(statement, Statement)
    match decide(statement, model.model):
        case Holds():
            return "holds"
        case Fails(at):
            return "fails at " + ", ".join(f"{name} = {show(each)}" for name, each in at.items())
        case undecided:
            return f"undecided: {undecided.reason}"


ALPHAS = Variation("alpha", (num(1, 10), num(1, 2), num(1), num(2)))
KAPPAS = Variation("kappa", (num(1), num(3, 2), num(2), num(3)))


def _with_costs(model: Claim, alpha: str = "1", kappa: str = "1") -> Claim:
    return with_values(model, {"alpha": alpha, "kappa": kappa})


def _repayment_chart(model: Claim) -> Chart:
    """The rates at the listed scores, joined by lines as in the paper."""
    curves = []
    for group, population in model.model.populations.items():
        table = population.law
        assert isinstance(table, Scores)
        scores = tuple(score / table.scale for score in table.scores)
        rates = tuple(p / w for p, w in zip(table.positives, table.weights, strict=True))
        name = model.source.document[group]["name"]
        curves.append(Series(name, (Arc(scores, rates, True, True),)))
    return Chart((Panel(("Score ", Math("x")), "Share who repay", tuple(curves)),))


def _gap_chart(model: Claim, variation: Variation) -> Chart:
    curves = series(_with_costs(model), "G(t)", variation, ())
    return Chart((Panel(standard.THRESHOLD, ("Social gap ", Math("G(t)")), curves),))


def _common_cost(model: Claim) -> Claim:
    """The model in which b has no cost of its own, so that there is one best threshold."""
    return revised(model, b={"name": model.source.document["b"]["name"]})
