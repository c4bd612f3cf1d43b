"""Why a computation stops short of an answer."""


class Unsettled(Exception):
    """This method can't certify an answer, though another may."""


class Singular(Unsettled):
    """A formula has no value at a point, though it may have a limit there."""


class Exhausted(Exception):
    """The budget of steps is spent, so no other method is tried either."""
