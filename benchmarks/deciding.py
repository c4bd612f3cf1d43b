"""Deciding one model exactly, beside scipy and sympy on the same models."""

import gc
from time import process_time

from benchmarks.baselines import examples, grows_by_scipy, grows_by_sympy, timed
from benchmarks.figure import Figure
from verify._core.evidence import Holds, Undecided
from verify._evaluate import decide
from verify._language import loads

_WARM_UP, _MODELS, _FOR_SCIPY, _FOR_SYMPY = 30, 600, 300, 20


def measure() -> list[Figure]:
    drawn = examples(_WARM_UP + _MODELS)
    models = [each.model() for each in drawn]
    grows = loads('conclude.grows = "increasing(G)"').conclusions[0].statement
    # As in a search, the statement is compiled once, and each model is new.
    for model in models[:_WARM_UP]:
        decide(grows, model, quick=True)
    gc.freeze()  # Else the collector keeps walking over this stock of models.
    start = process_time()
    decisions = [decide(grows, model, quick=True) for model in models[_WARM_UP:]]
    seconds = (process_time() - start) / _MODELS
    gc.unfreeze()
    if any(isinstance(each, Undecided) for each in decisions):
        raise RuntimeError("a model was left undecided")
    truths = [isinstance(each, Holds) for each in decisions]
    figures = []
    for name, method, count, target in (
        ("scipy.integrate.quad on 101 thresholds", grows_by_scipy, _FOR_SCIPY, 10),
        ("sympy.integrate", grows_by_sympy, _FOR_SYMPY, 2000),
    ):
        theirs, answers = timed(method, drawn[_WARM_UP : _WARM_UP + count])
        wrong = sum(answer != truth for answer, truth in zip(answers, truths, strict=False))
        note = (
            f"{seconds * 1000:.2f} ms a model against {theirs * 1000:.1f} ms, with {wrong} wrong "
            f"of {count}; the gap grows in {sum(truths)} of {_MODELS}"
        )
        figures.append(
            Figure(f"deciding one model, times {name}", theirs / seconds, target, True, note)
        )
    return figures
