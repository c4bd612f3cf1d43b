import os
import signal
from dataclasses import replace

import pytest

from verify._check import workers
from verify._check.campaign import CampaignInterrupted, campaign
from verify._check.settings import Settings
from verify._language import loads
from verify._search import search, shards

FAMILY = 'parameters = ["k > 0"]\ncost = "k*(t - l)"\n[conclude]\n'
TRUE = loads(FAMILY + 'goal = "c(0, 1) >= base_rate*k"')
FALSE = loads(FAMILY + 'goal = "B(1) < 10*base_rate"')
SETTINGS = Settings(seed=5, examples=1200, jobs=2)


@pytest.fixture(scope="module")
def on_one_core():
    return campaign(TRUE, replace(SETTINGS, jobs=1))


def test_the_result_does_not_depend_on_the_number_of_jobs(on_one_core):
    told = []
    assert campaign(TRUE, SETTINGS, told.append) == on_one_core
    assert on_one_core.coverage.models == told[-1] == 1200
    assert on_one_core.counterexample is on_one_core.stopped is None


def test_a_campaign_finds_what_the_ordinary_search_finds():
    found = campaign(FALSE, SETTINGS).counterexample
    assert found is not None
    assert found == search(FALSE, seed=5, examples=200).counterexample


def test_killed_workers_lose_nothing(on_one_core):
    killed = []

    def kill_once(_):
        if not killed:
            killed.append(workers.run_one(os.getppid, timeout=60))
            os.killpg(killed[0], signal.SIGKILL)

    assert campaign(TRUE, SETTINGS, kill_once) == on_one_core
    assert killed


def test_ctrl_c_reports_what_was_done():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(CampaignInterrupted) as stop:
        campaign(TRUE, SETTINGS, interrupt)
    assert 200 <= stop.value.findings.coverage.models < 1200
    assert stop.value.findings.example is not None


def test_a_shard_that_runs_out_of_time_is_reported():
    findings = campaign(TRUE, replace(SETTINGS, timeout=0.001))
    assert "stopped after" in findings.stopped


def test_a_small_family_is_counted_once_and_ends():
    text = 'parameters = ["1 <= k <= 1"]\n[conclude]\ngoal = "k > 0"'
    assert campaign(loads(text), replace(SETTINGS, examples=10**6)).coverage.models == 1


def test_shards_differ():
    first, second = (shards.shard(TRUE, 0, index).trials for index in (1, 2))
    assert len({each.fingerprint for each in (*first, *second)}) > 1.8 * shards.SHARD
