"""Attack the prover: no claim that it proves may be refuted by the search.

    python -m benchmarks.soundness_prover [--claims N] [--skip N] [--seed N] [--jobs N] [--quick]

The false variants of `results.toml` come first. Then one claim in three is a mutant of a claim from
that file or the library, and the others are random. The prover is called directly, so the brief
search that `verify check` makes first can't shield it.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Literal

from benchmarks.mutants import mutants, random_claims
from benchmarks.results import BATCH, cases
from verify._check import workers
from verify._check.settings import cores
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.library import entries
from verify._language import load, loads
from verify._prove import prove
from verify._prove.finder.search import Bounds
from verify._prove.proofs import USUAL
from verify._search import search

Outcome = Literal[
    "not proved", "proved", "proved, with no model to try", "PROVED AND REFUTED", "stopped"
]

QUICK = Bounds(depth=2, facts=150, steps=50_000)
_MODELS, _SECONDS = 20, 20


def claims(seed: int) -> Iterator[Claim]:
    library = [load(path) for path in entries().values() if "counterexamples" not in path.parts]
    published = [
        (replace(loads(x["file"]), name=x["name"]), x["truth"] == "holds") for x in cases(BATCH)
    ]
    yield from (claim for claim, is_true in published if not is_true)
    general = (
        each
        for each in (*library, *(claim for claim, is_true in published if is_true))
        if not (each.existential or each.model.is_given or each.model.features)
    )
    changed = [mutant for claim in general for mutant in mutants(claim)]
    random.Random(seed).shuffle(changed)
    drawn = random_claims(seed)
    yield from chain(chain.from_iterable(zip(changed, drawn, drawn, strict=False)), drawn)


def attack(claim: Claim, effort: Bounds, seed: int) -> Outcome:
    proofs = prove(claim, effort)
    if not (proved := tuple(each for each in claim.conclusions if each.name in proofs)):
        return "not proved"
    try:
        found = search(replace(claim, conclusions=proved), seed=seed, examples=_MODELS)
    except InputError:
        return "proved, with no model to try"
    if found.counterexample:
        return "PROVED AND REFUTED"
    return "proved" if found.coverage.models else "proved, with no model to try"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=2000)
    parser.add_argument("--skip", type=int, default=0, help="leave out the first N, to resume")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--quick", action="store_true", help="give the prover a small budget")
    options = parser.parse_args()
    counts: Counter[Outcome] = Counter()
    chosen = list(islice(claims(options.seed), options.skip, options.skip + options.claims))
    effort = QUICK if options.quick else USUAL
    tasks = (partial(attack, claim, effort, options.seed) for claim in chosen)
    for index, found in workers.run(tasks, timeout=_SECONDS, jobs=options.jobs):
        claim = chosen[index]
        outcome: Outcome = "stopped" if isinstance(found, workers.Stopped) else found
        counts[outcome] += 1
        if outcome == "PROVED AND REFUTED":
            statements = (*claim.assumptions, *claim.conclusions)
            print(outcome, claim.name, *(each.text for each in statements), sep="\n  ", flush=True)
        if counts.total() % 50 == 0 or counts.total() == options.claims:
            print(counts.total(), "claims:", dict(counts), flush=True)
    return int(counts["PROVED AND REFUTED"] > 0)


if __name__ == "__main__":
    sys.exit(main())
