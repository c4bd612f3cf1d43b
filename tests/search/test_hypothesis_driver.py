from itertools import islice
from pathlib import Path
from random import Random

from hypothesis import strategies as st

import verify
from verify._language import loads
from verify._search import hypothesis_driver, proposals, search
from verify.strategies import costs

FALSE = '[assume]\nm = "outcome_monotonic"\n[conclude]\nit = "convex(B)"'


def test_the_seed_alone_decides_a_strategys_examples():
    first, again, other = (
        list(islice(hypothesis_driver.examples(costs(), Random(seed)), 30)) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len(set(first)) > 15


def test_every_fresh_model_is_an_example_of_a_strategy(monkeypatch):
    def plainest(make, _sampler):
        return st.builds(lambda: make(hypothesis_driver.Draw({})))

    claim = loads('[conclude]\nit = "B(1) >= 0"')
    monkeypatch.setattr("verify._search.shards.THOROUGH", proposals.MoveWeights(fresh=1))
    assert search(claim, seed=0, examples=20).coverage.models == 20
    monkeypatch.setattr(proposals, "strategy", plainest)
    assert search(claim, seed=0, examples=20).coverage.models <= 2


def test_a_search_repeats_itself_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, again = (search(loads(FALSE), seed=3, examples=100).counterexample for _ in range(2))
    assert first is not None
    assert first == again
    assert not list(tmp_path.iterdir())


def test_only_hypothesiss_public_interface_is_used():
    sources = Path(verify.__file__).parent.rglob("*.py")
    assert not [each for each in sources if "hypothesis.internal" in each.read_text("utf-8")]
