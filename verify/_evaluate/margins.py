"""How near a statement is to failing. It only steers searches, so floats will do."""

from verify._core.model import Model
from verify._core.terms import Statement


def margin(statement: Statement, model: Model) -> float | None:
    return None
