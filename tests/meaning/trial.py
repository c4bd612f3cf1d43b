"""One case put to `verify`, in this process, with each answer kept for all the laws."""

import signal
import tomllib
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from unittest.mock import patch

from openpyxl import Workbook

from tests.meaning.reference import Reference
from verify._check import workers
from verify._check.claim import check
from verify._check.settings import Settings
from verify._check.why import why
from verify._core.errors import InputError
from verify._core.verdict import Exhibited, Refuted, Result
from verify._language import applied, dump, from_document, with_values
from verify._report.wording import rests_on

EXAMPLES = 12
# How many times as long a claim with something open may take.
_PATIENCE = 5

# A time limit must never cut an import short.
for _engine in ("_prove.family", "_evaluate.balls", "_derive.steps"):
    import_module(f"verify.{_engine}")


class OutOfTime(BaseException):
    """No `except Exception` in the engines may swallow it."""


@contextmanager
def limited(seconds):
    """Raise OutOfTime after this much processor time."""
    stopped = []

    def stop(*_):
        stopped.append(True)
        raise OutOfTime

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.05)
    try:
        # It is lost if it is raised in a finalizer, so it comes again.
        with patch("sys.unraisablehook", lambda _: None):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
        if stopped:  # FLINT and ctypes turn it into other errors.
            raise OutOfTime


def _in_this_process(tasks, **_):
    return ((index, task()) for index, task in enumerate(tasks))


def _write_table(case, folder):
    if "sheet" not in case.claim:
        (folder / case.claim["data"]).write_text(case.table)
        return
    book = Workbook()
    sheet = book.create_sheet(case.claim["sheet"])
    for line in case.table.splitlines():
        sheet.append(line.split(","))
    book.save(folder / case.claim["data"])


@dataclass(frozen=True)
class Answer:
    """`word` is a verdict, "refused" or "stopped"."""

    word: str
    headline: str = ""
    result: Result | None = None

    def __str__(self):
        return f"{self.word} «{self.headline}»"

    @property
    def is_certain(self):
        return self.word in ("proved", "refuted", "vacuous")


class Trial:
    def __init__(self, case, folder, seconds):
        self.case, self.file, self.seconds = case, str(folder / "claim.toml"), seconds
        self.settings = Settings(examples=EXAMPLES, jobs=1)
        self.counts, self._claims = Counter(), {}
        if case.table:
            _write_table(case, folder)

    def load(self, document, *, model=None, values=None):
        claim = self._lowered(document)
        claim = applied(claim, self._lowered(model)) if model else claim
        return with_values(claim, values) if values else claim

    def loads(self, document):
        with suppress(InputError):
            return bool(self.load(document))
        return False

    def _lowered(self, document):
        if (key := repr(document)) not in self._claims:
            self._claims[key] = from_document(document, file=self.file)
        return self._claims[key]

    def ask(self, document, **options):
        try:
            claim = self.load(document, **options)
            with limited(self.seconds * (1 if claim.is_one_model else _PATIENCE)):
                result = check(claim, self.settings)
        except InputError as error:
            return Answer("refused", error.cause)
        except OutOfTime:
            self.counts["checks stopped for time"] += 1
            return Answer("stopped")
        return Answer(result.verdict.word, rests_on(result), result)

    def explained(self, document):
        """What `why` says, or None if it refuses."""
        in_process = patch.object(workers, "run", _in_this_process)
        with in_process, limited(_PATIENCE * self.seconds), suppress(InputError):
            return why(self.load(document), self.settings)
        return None

    @cached_property
    def given(self):
        """The verdict with every blank filled in the text, and the parameters set."""
        return self.ask(self.case.filled, values=self.case.values)

    @cached_property
    def general(self):
        """The verdict on the claim as it stands, or None if that isn't to be asked."""
        is_open = "open" in self.case.extras and (self.case.model or self.case.values)
        return self.ask(self.case.claim) if is_open else None

    @cached_property
    def reference(self):
        return Reference(self.case.filled, self.case.values, self.case.table)

    def saved(self, result):
        """The keys of the file that `--save` would write, or None."""
        match result.verdict:
            case Refuted() as verdict:
                found = verdict.counterexample
                return tomllib.loads(dump(result.claim, found.model, found.failure))
            case Exhibited() as verdict:
                return tomllib.loads(dump(result.claim, verdict.model, None))
        return None
