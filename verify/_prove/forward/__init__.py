"""Forward proofs: a checked certificate, written again as a mathematician would write it.

`deduction` turns the certificate into lines, each with what it rests on, and `checking` has the
kernel prove every one. `layout` and `notation` put them into words. No verdict depends on any of
it.
"""

from verify._prove.forward.writing import forward_proof

__all__ = ["forward_proof"]
