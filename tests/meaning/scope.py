"""What a formula can see from where it stands."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Group:
    """A group as a value: that of `g` in `group(g)`."""

    name: str


@dataclass(frozen=True)
class Traits:
    """Those of the person in a mean, or those that a `forall` covers.

    `drawn` has the law and the value of each that was needed so far. `group` says whose they are.
    """

    are_personal: bool
    group: str = ""
    drawn: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    """`group` is the ending in force, and `owner` the group of the person inside a mean.

    `passing` is what a comparison counts as where a derivative is missing, or None if unsure.
    """

    variables: dict
    parameters: dict
    group: str = ""
    owner: str | None = None
    built_in: bool = False
    passing: bool | None = False
    quantified: bool = False
    pinned: dict = field(default_factory=dict)
    traits: Traits | None = None

    def having(self, **variables):
        return Scope(**{**vars(self), "variables": self.variables | variables})

    def negated(self):
        flips = self.quantified and self.passing is not None
        return replace(self, passing=not self.passing) if flips else self

    def both_ways(self):
        return replace(self, passing=None) if self.quantified else self

    @property
    def has_person(self):
        return bool(self.traits and self.traits.are_personal)
