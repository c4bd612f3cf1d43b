"""A time limit loses nothing. Nothing here is timed: a step that is stuck never ends."""

import signal

import pytest

from verify._check import inquiry, one_model, workers
from verify._check.batch import check_all
from verify._check.journal import FileJournal, nameless_file
from verify._check.settings import Settings
from verify._core.evidence import Proof
from verify._language import loads
from verify._search.examine import Examiner
from verify._search.explorer import Explorer

TWO = '[conclude]\nhard = "B(1) >= B(1/2)"\neasy = "B(1) >= 0"'
GIVEN = 'cost = "t - l"\npopulation = "Uniform(0, 1)"\n'


def run_out(*_):
    """What the clock does at the time limit."""
    signal.raise_signal(signal.SIGALRM)


def overrun(*_):
    """What becomes of a step that never ends: it overruns its share, or else the time limit."""
    is_watched = signal.getitimer(signal.ITIMER_VIRTUAL)[0] > 0
    signal.raise_signal(signal.SIGVTALRM if is_watched else signal.SIGALRM)


def proving(names, otherwise=lambda: None):
    def prove(claim, *_):
        if any(each.name not in names for each in claim.conclusions):
            otherwise()
        return {x.name: Proof(x.name, (), ()) for x in claim.conclusions if x.name in names}

    return prove


@pytest.fixture
def checked(patch_workers):
    def result(text, examples=12, **patches):
        provers = {"quick_proofs": proving([]), "all_proofs": proving([])}
        for name, value in (provers | patches).items():
            patch_workers(TARGETS.get(name, f"{inquiry.__name__}.{name}"), value)
        [found] = check_all([loads(text)], Settings(examples=examples, jobs=1))
        return found

    return result


TARGETS = {
    "verdict": "verify._search.explorer.Examiner.verdict",
    "shrunk": "verify._search.searches.shrunk",
    "try_": "verify._search.explorer.Explorer._try",
    "solve": "verify._search.searches.Search.solve_for_failure",
    "decide": "verify._check.one_model.decide",
}


def test_a_prover_that_runs_out_of_time_leaves_the_proofs_and_the_tests(checked):
    result = checked(TWO, quick_proofs=proving(["easy"]), all_proofs=run_out)
    assert result.conclusions == {"hard": "tested", "easy": "proved"}
    assert (result.verdict.word, result.coverage.models) == ("tested", 12)
    assert "stopped after 90 seconds" in result.warnings[0]


def test_too_few_models_at_the_limit_are_counted_but_are_no_evidence(checked):
    result = checked(TWO, quick_proofs=proving(["hard"]), _LONGER=0, solve=run_out)
    assert result.conclusions == {"hard": "proved", "easy": "unknown"}
    assert "stopped after 90 seconds, and easy was checked in too few" in result.verdict.reason
    assert (result.coverage.models, [each.conclusion for each in result.proofs]) == (6, ["hard"])


def test_a_conclusion_that_the_prover_is_stuck_on_does_not_hold_up_the_next(checked):
    result = checked(TWO, quick_proofs=proving(["easy"], overrun))
    assert result.conclusions == {"hard": "tested", "easy": "proved"}


def test_the_search_goes_on_past_a_model_that_it_is_stuck_in(checked, tmp_path):
    attempt = Explorer._try

    def stuck_once(self, *arguments):
        if self.drawn == 9 and not (tmp_path / "stuck").exists():
            (tmp_path / "stuck").touch()
            overrun()
        return attempt(self, *arguments)

    result = checked('[conclude]\nit = "B(1) >= 0"', try_=stuck_once)
    assert (tmp_path / "stuck").exists()
    assert (result.verdict.word, result.coverage.models, result.warnings) == ("tested", 12, ())


def test_a_conclusion_that_the_search_is_stuck_on_does_not_hold_up_the_next(checked, tmp_path):
    verdict = Examiner.verdict

    def stuck_on_hard(self, model):
        if any(each.name == "hard" for each in self.claim.conclusions):
            (tmp_path / str(tries := len([*tmp_path.iterdir()]))).touch()
            (overrun if tries < 3 else run_out)()
        return verdict(self, model)

    result = checked(TWO, verdict=stuck_on_hard, _SHORT=0, _LONG=0, _FOR_A_MODEL=0)
    assert result.conclusions == {"hard": "unknown", "easy": "tested"}


def test_a_counterexample_that_was_not_shrunk_in_time_is_reported(checked):
    def stuck(explorer):
        return explorer.hit and run_out()

    result = checked('[conclude]\nit = "B(1) < 1/100"', shrunk=stuck)
    assert result.verdict.word == "refuted"
    assert result.verdict.counterexample.failure.readings


def test_in_one_model_a_stuck_conclusion_does_not_hold_up_the_next(checked):
    hard, decide = loads(GIVEN + TWO).conclusions[0].statement, one_model.decide

    def stuck_on_hard(statement, model, **options):
        return overrun() if statement == hard else decide(statement, model, **options)

    result = checked(GIVEN + TWO, decide=stuck_on_hard)
    assert result.conclusions == {"hard": "unknown", "easy": "proved"}


def test_a_task_that_overruns_its_share_is_started_again_with_its_journal():
    def task(journal):
        if journal.last():
            return journal.last()
        journal.save("halfway")
        journal.allow(1 / 6000)
        while True:
            pass

    tasks = [task, lambda journal: journal.last()]
    assert [*workers.run(tasks, timeout=60, jobs=1, journaled=True)] == [(0, "halfway"), (1, None)]


def test_a_half_written_journal_is_empty():
    with nameless_file() as file:
        journal = FileJournal(file.fileno())
        journal.save(list(range(100)))
        assert journal.last() == list(range(100))
        file.truncate(50)
        assert journal.last() is None
