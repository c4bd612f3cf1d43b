"""Deciding one model exactly, beside scipy, sympy and a bare FLINT script on the same models.

The methods take turns in short rounds, so that a change in the machine's load falls on all alike.
"""

import gc

from benchmarks.bare import grows_by_flint
from benchmarks.baselines import Example, examples, grows_by_scipy, grows_by_sympy, timed
from benchmarks.figure import Figure
from verify._check import workers
from verify._core.evidence import Holds, Undecided
from verify._evaluate import decide
from verify._language import loads

_ROUNDS, _MODELS = 30, 100
_SECONDS = 600
# Each other method, and how many of a round's models it gets.
_OTHERS = {grows_by_scipy: 10, grows_by_sympy: 1, grows_by_flint: _MODELS}


def measure() -> list[Figure]:
    """In a worker, as every claim is checked."""
    figures = workers.run_one(_compared, timeout=_SECONDS)
    if isinstance(figures, workers.Stopped):
        raise RuntimeError(figures.reason)
    return figures


def _compared() -> list[Figure]:
    drawn = examples((1 + _ROUNDS) * _MODELS)
    models = {id(each): each.model() for each in drawn}
    # As in a search, the statement is compiled once, and each model is new.
    statement = loads('conclude.grows = "increasing(G)"').conclusions[0].statement

    def grows(example: Example) -> bool:
        decision = decide(statement, models[id(example)], quick=True)
        if isinstance(decision, Undecided):
            raise RuntimeError("a model was left undecided")
        return isinstance(decision, Holds)

    warm_up, *rounds = (drawn[start : start + _MODELS] for start in range(0, len(drawn), _MODELS))
    timed(grows, warm_up)
    for method, count in _OTHERS.items():
        timed(method, warm_up[:count])
    gc.freeze()  # Else the collector keeps walking over this stock of models.
    ours, growing = 0.0, 0
    theirs, wrong = dict.fromkeys(_OTHERS, 0.0), dict.fromkeys(_OTHERS, 0)
    for among in rounds:
        seconds, truths = timed(grows, among)
        ours, growing = ours + seconds / _ROUNDS, growing + sum(truths)
        for method, count in _OTHERS.items():
            seconds, answers = timed(method, among[:count])
            theirs[method] += seconds / _ROUNDS
            wrong[method] += sum(x != y for x, y in zip(answers, truths, strict=False))
    scipy, sympy, flint = (
        f"{theirs[method] * 1000:.3g} ms, with {wrong[method]} of {count * _ROUNDS} wrong"
        for method, count in _OTHERS.items()
    )
    return [
        Figure(
            "deciding one model, times scipy.integrate.quad on 101 thresholds",
            theirs[grows_by_scipy] / ours,
            10,
            True,
            f"{ours * 1000:.2f} ms against {scipy}; G grows in {growing} of {_MODELS * _ROUNDS}",
        ),
        Figure(
            "deciding one model, times as long as a bare FLINT script",
            ours / theirs[grows_by_flint],
            None,
            note=f"against {flint}; sympy.integrate takes {sympy}",
        ),
    ]
