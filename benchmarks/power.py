"""How often the default search refutes claims that are known to be false, and how readably.

A mutant is known to be false when a search twice as long, on a seed of its own, refutes it. That
favours mutants that this search can refute, so they are reported apart from the written claims.
"""

import tomllib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.figure import Figure
from benchmarks.mutants import mutants
from verify._check import workers
from verify._check.existence import negated_claim
from verify._check.proving import quick_proofs
from verify._check.settings import EXAMPLES, MOST_EXAMPLES, TIMEOUT, cores
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.library import entries
from verify._core.model import Mixture, Model
from verify._core.terms import Num
from verify._core.tree import walk
from verify._language import from_document, load
from verify._search import Search
from verify._search.shards import explorer_for
from verify._search.shrink import shrunk
from verify._search.tally import Tally

SEEDS = 20
# Shrinking takes longer than finding, so it is measured on the first few seeds.
SHRUNK_SEEDS = 3
MUTANTS = 100
_FIRST_MODELS, _PROGRAM_STEPS = 20, 15_000
PROVER_CLAIMS = Path(__file__).parents[1] / "tests" / "prove" / "claims.toml"


@dataclass(frozen=True)
class Run:
    refuted: bool = False
    shrunk: Model | None = None


def run(claim: Claim, seed: int, examples: int = EXAMPLES) -> Run:
    """As in a check, linear programs get a turn after the first few models."""
    explorer, tally = explorer_for(claim, seed), Tally(claim, set())
    try:
        deque(explorer.explore(tally, _FIRST_MODELS, 0), maxlen=0)
        if not explorer.hit:
            pushed = Search(claim, seed).solve_for_failure(claim.conclusions, _PROGRAM_STEPS)
            if extreme := pushed.counterexample:
                return Run(True, extreme.model if 0 <= seed < SHRUNK_SEEDS else None)
            deque(explorer.explore(tally, examples, MOST_EXAMPLES), maxlen=0)
    except InputError:
        return Run()
    found = shrunk(explorer) if 0 <= seed < SHRUNK_SEEDS else None
    return Run(explorer.hit is not None, found.model if found else None)


def _library() -> Iterator[Claim]:
    return (load(name) for name in entries() if "/" not in name)


def _searched(claim: Claim) -> bool:
    return not claim.is_one_model and claim.model.features is None


def written_claims() -> dict[str, Claim]:
    """The false claims that leave something open. One that a model exists denies a false one."""
    found = {
        each.name: negated_claim(each) if each.existential else each
        for each in _library()
        if (each.expect == "refuted") != each.existential
    }
    found |= dict(_false_neighbours())
    return {name: claim for name, claim in found.items() if _searched(claim)}


def _false_neighbours() -> Iterator[tuple[str, Claim]]:
    """The false claims of the prover's tests, each one condition away from a true one."""
    cases = tomllib.loads(PROVER_CLAIMS.read_text(encoding="utf-8"))
    for name, case in cases["false"].items():
        assume = {x: cases["shorthand"].get(x, x) for x in case.get("assume", [])}
        yield name, from_document({**case, "assume": assume, "conclude": {name: case["conclude"]}})


def false_mutants(count: int = MUTANTS) -> dict[str, Claim]:
    true = (each for each in _library() if each.expect != "refuted" and not each.existential)
    pool = [mutant for each in true if _searched(each) for mutant in mutants(each)]
    sample = Random(0).sample(pool, count)
    runs = _runs([partial(_long_run, each) for each in sample])
    return {each.name: each for each, done in zip(sample, runs, strict=True) if done.refuted}


def _long_run(mutant: Claim) -> Run:
    return Run() if quick_proofs(mutant) else run(mutant, -1, 2 * EXAMPLES)


def _runs(tasks: Sequence[partial[Run]]) -> list[Run]:
    results = dict(workers.run(tasks, timeout=TIMEOUT, jobs=cores()))
    return [each if isinstance(each := results[i], Run) else Run() for i in range(len(tasks))]


def _pieces(model: Model) -> int:
    laws = (each.law for each in model.populations.values())
    return max((len(law.parts) for law in laws if isinstance(law, Mixture)), default=0)


def _denominator(model: Model) -> int:
    nodes = (node for each in (*model.formulas(), *model.values.values()) for node in walk(each))
    return max((node.value.denominator for node in nodes if isinstance(node, Num)), default=1)


def figures(what: str, claims: dict[str, Claim], seeds: int = SEEDS) -> list[Figure]:
    runs = _runs([partial(run, claim, seed) for claim in claims.values() for seed in range(seeds)])
    hits = {
        name: sum(each.refuted for each in runs[index * seeds : (index + 1) * seeds])
        for index, name in enumerate(claims)
    }
    missed = ", ".join(f"{name} {count}" for name, count in hits.items() if count < seeds)
    models = [each.shrunk for each in runs if each.shrunk]
    size, among = f"{len(claims)} claims, {seeds} seeds", f"of {len(models)} counterexamples"
    return [
        Figure(
            f"{what}: % of runs that refute", 100 * sum(hits.values()) / len(runs), 98, True, size
        ),
        Figure(
            f"{what}: fewest seeds that refute a claim",
            min(hits.values()),
            0.75 * seeds,
            True,
            missed,
        ),
        Figure(f"{what}: median pieces in a law", median(map(_pieces, models)), 3, False, among),
        Figure(
            f"{what}: median largest denominator",
            median(map(_denominator, models)),
            16,
            False,
            among,
        ),
    ]


def measure() -> list[Figure]:
    return [*figures("false claims", written_claims()), *figures("false mutants", false_mutants())]
