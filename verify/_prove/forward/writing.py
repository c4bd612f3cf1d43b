"""From a checked proof to the one that is printed."""

import pickle
from dataclasses import replace

from verify._core.build import conjuncts
from verify._core.claim import Claim
from verify._core.evidence import ForwardProof, Name, Proof
from verify._prove.forward import computations, words
from verify._prove.forward.checking import are_sound
from verify._prove.forward.deduction import Deduction
from verify._prove.forward.hoisting import hoisted
from verify._prove.forward.layout import Layout
from verify._prove.forward.lines import every_line
from verify._prove.forward.naming import Scope
from verify._prove.forward.notation import typeset
from verify._prove.forward.search import Stuck
from verify._prove.kernel.checker import Certificate, assumptions


def forward_proof(claim: Claim, proof: Proof) -> ForwardProof | None:
    """None if there is nothing more readable than the proof's own steps."""
    if proof.certificate:
        return _from_certificate(claim, pickle.loads(proof.certificate))
    if proof.steps[1:]:
        return typeset(claim, *computations.by_cases(claim, proof), claim.parameters)
    for each in (x for x in claim.conclusions if x.name == proof.conclusion):
        if found := computations.in_a_given_model(claim, each):
            return typeset(claim, *found, claim.parameters)
    return None


def _from_certificate(claim: Claim, certificate: Certificate) -> ForwardProof | None:
    """None if the kernel doesn't accept every line of it."""
    named = assumptions(claim)
    given = frozenset(part for each in named.values() for part in conjuncts(each))
    try:
        lines = hoisted(Deduction(claim, certificate, given).lines(), given)
    except Stuck:
        return None
    if not are_sound(claim, lines, given):
        return None
    layout = Layout(
        {x: Name(name) for name, each in named.items() if name for x in conjuncts(each)}
    )
    scope = layout.write(lines, Scope(frozenset({*claim.names, *claim.parameters, "c", "e", "y"})))
    proof = typeset(claim, layout.opening, layout.steps, scope.taken, layout.averaged)
    return replace(proof, cited=tuple(words.cited(every_line(lines))))
