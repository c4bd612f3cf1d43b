"""Prove, test or exactly refute claims about strategic classification."""
