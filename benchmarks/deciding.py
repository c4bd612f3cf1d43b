"""Deciding one model exactly, beside scipy and sympy on the same models.

The three take turns in short rounds, so that a change in the machine's load falls on all alike.
"""

import gc
from collections import Counter, defaultdict

from benchmarks.baselines import Example, examples, grows_by_scipy, grows_by_sympy, timed
from benchmarks.figure import Figure
from verify._check import workers
from verify._core.evidence import Holds, Undecided
from verify._evaluate import decide
from verify._language import loads

_ROUNDS, _MODELS = 30, 100
_SECONDS = 600
# Each baseline, how many of a round's models it gets, and the target.
_BASELINES = {
    "scipy.integrate.quad on 101 thresholds": (grows_by_scipy, 10, 10),
    "sympy.integrate": (grows_by_sympy, 1, 2000),
}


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
    for method, count, _ in _BASELINES.values():
        timed(method, warm_up[:count])
    gc.freeze()  # Else the collector keeps walking over this stock of models.
    ours, growing = 0.0, 0
    theirs, wrong = defaultdict[str, float](float), Counter[str]()
    for among in rounds:
        seconds, truths = timed(grows, among)
        ours, growing = ours + seconds / _ROUNDS, growing + sum(truths)
        for name, (method, count, _) in _BASELINES.items():
            seconds, answers = timed(method, among[:count])
            theirs[name] += seconds / _ROUNDS
            wrong[name] += sum(x != y for x, y in zip(answers, truths, strict=False))
    total = _MODELS * _ROUNDS
    return [
        Figure(
            f"deciding one model, times {name}",
            theirs[name] / ours,
            target,
            True,
            f"{ours * 1000:.2f} ms a model against {theirs[name] * 1000:.1f} ms, which got "
            f"{wrong[name]} of {count * _ROUNDS} wrong; G grows in {growing} of {total}",
        )
        for name, (_, count, target) in _BASELINES.items()
    ]
