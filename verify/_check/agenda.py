"""The steps of a check, kept in a journal so that a time limit loses nothing.

A step may use a share of the time limit. If it overruns, its worker dies, and a new one goes on
from the journal with that step put last. At the time limit the verdict is drawn from the journal.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from verify._check.journal import Journal
from verify._core.evidence import Coverage

# A step's share of the time limit. It doubles each time that its subject overruns.
_SHARE = 1 / 4


@dataclass(frozen=True)
class Step:
    """Steps on one `subject` are likely to be slow together. `size` is the effort to spend."""

    action: str
    subject: str = ""
    size: int = 0


@dataclass
class Agenda:
    """The steps that are left, of which the first is under way. A subclass adds what they found."""

    steps: list[Step]
    overruns: Counter[str] = field(default_factory=Counter)

    @property
    def coverage(self) -> Coverage:
        return Coverage()

    def follow(self, journal: Journal) -> Iterator[Step]:
        """Each step in turn. The caller may change the steps after it."""
        while self.steps and not journal.is_closed:
            journal.save(self)
            share = _SHARE * 2 ** self.overruns[self.steps[0].subject]
            journal.allow(share if self.may_cut_short() else None)
            yield self.steps[0]
            del self.steps[0]
        journal.allow(None)
        journal.save(self)

    def may_cut_short(self) -> bool:
        """Whether anything could be gained by stopping the step that is under way."""
        return len({each.subject for each in self.steps}) > 1

    def put_off(self) -> None:
        """Move the steps on the subject that overran to the end."""
        subject = self.steps[0].subject
        self.overruns[subject] += 1
        self.steps.sort(key=lambda each: each.subject == subject)


A = TypeVar("A", bound=Agenda)


def resumed(fresh: A, journal: Journal) -> A:
    """The agenda in the journal, or else the fresh one."""
    saved = journal.last()
    if not isinstance(saved, type(fresh)):
        return fresh
    if saved.steps and not journal.is_closed:
        saved.put_off()
    return saved
