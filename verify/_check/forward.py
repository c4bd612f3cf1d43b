"""Write out the proofs that are about to be shown. No verdict depends on it."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from verify._check import workers
from verify._check.existence import negated_claim
from verify._check.settings import Settings
from verify._check.validity import without_idle_blanks
from verify._core.claim import Claim
from verify._core.evidence import ForwardProof, Proof
from verify._core.verdict import Explanation, Result


def with_forward_proofs(
    results: Sequence[Result],
    settings: Settings,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> list[Result]:
    """A proof that can't be written out in time keeps its certificate's steps."""
    proofs = [list(each.proofs) for each in results]
    wanted = [(i, k) for i, own in enumerate(proofs) for k, x in enumerate(own) if not x.forward]
    tasks = (partial(_attempt, results[i].claim, proofs[i][k]) for i, k in wanted)
    with closing(workers.run(tasks, timeout=settings.timeout, jobs=settings.jobs)) as running:
        for done, (position, found) in enumerate(running, 1):
            i, k = wanted[position]
            if isinstance(found, ForwardProof):
                proofs[i][k] = replace(proofs[i][k], forward=found)
            progress(done, len(wanted))
    return [each.with_proofs(tuple(own)) for each, own in zip(results, proofs, strict=True)]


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
    return forward_proof(without_idle_blanks(checked), proof)


def _attempt(claim: Claim, proof: Proof) -> ForwardProof | None:
    with suppress(Exception):  # The certificate has been checked, and stands without this.
        return written(claim, proof)
    return None
