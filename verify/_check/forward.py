"""Write out the proofs that are about to be shown. No verdict depends on it."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from verify._check import workers
from verify._check.existence import negated_claim
from verify._check.settings import Settings
from verify._check.validity import without_idle_blanks
from verify._core.bounds import Bounds
from verify._core.claim import Claim
from verify._core.evidence import ForwardProof, Proof
from verify._core.verdict import Explanation, Result, Vacuous


def with_forward_proofs(
    results: Sequence[Result],
    settings: Settings,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> list[Result]:
    """A proof that can't be written out in time keeps its certificate's steps."""
    found = _written_out([(x.claim, x.proofs) for x in results], settings, progress)
    return [each.with_proofs(own) for each, own in zip(results, found, strict=True)]


def with_proofs_of_ends(found: Bounds, settings: Settings) -> Bounds:
    claim = found.question.claim
    if isinstance(found.ends, Vacuous):
        [result] = with_forward_proofs([Result(claim, found.ends, {})], settings)
        assert isinstance(result.verdict, Vacuous)
        return replace(found, ends=result.verdict)
    least, greatest = found.ends
    first, second = _written_out([(claim, each.proofs) for each in found.ends], settings)
    return replace(found, ends=(least.with_proofs(first), greatest.with_proofs(second)))


def _written_out(
    groups: Sequence[tuple[Claim, Sequence[Proof]]],
    settings: Settings,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> list[tuple[Proof, ...]]:
    proofs = [list(own) for _, own in groups]
    wanted = [(i, k) for i, own in enumerate(proofs) for k, x in enumerate(own) if not x.forward]
    tasks = (partial(_attempt, groups[i][0], proofs[i][k]) for i, k in wanted)
    with closing(workers.run(tasks, timeout=settings.timeout, jobs=settings.jobs)) as running:
        for done, (position, found) in enumerate(running, 1):
            i, k = wanted[position]
            if isinstance(found, ForwardProof):
                proofs[i][k] = replace(proofs[i][k], forward=found)
            progress(done, len(wanted))
    return [*map(tuple, proofs)]


def with_proofs_of_needs(found: Explanation, settings: Settings) -> Explanation:
    """The same for the variants of a claim, or for the claim if it has none."""
    if not found.needs:
        return replace(found, result=with_forward_proofs([found.result], settings)[0])
    results = with_forward_proofs([each.without for each in found.needs], settings)
    needs = (replace(each, without=x) for each, x in zip(found.needs, results, strict=True))
    return replace(found, needs=tuple(needs))


def written(claim: Claim, proof: Proof) -> ForwardProof | None:
    from verify._prove.forward import forward_proof

    checked = negated_claim(claim) if claim.existential else claim
    return forward_proof(without_idle_blanks(checked) if checked.conclusions else checked, proof)


def _attempt(claim: Claim, proof: Proof) -> ForwardProof | None:
    with suppress(Exception):  # The certificate has been checked, and stands without this.
        return written(claim, proof)
    return None
