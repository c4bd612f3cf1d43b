"""Campaigns on a real Dask cluster, on this host."""

import os
import signal
import sys
import time
from dataclasses import replace

import pytest

from verify._check import campaign as campaigns
from verify._check import cluster as clusters
from verify._check.batch import check_all
from verify._check.campaign import campaign
from verify._check.settings import Settings
from verify._check.workers import Stopped
from verify._core.errors import InputError
from verify._language import loads

distributed = pytest.importorskip("distributed")

FAMILY = 'parameters = ["k > 0"]\ncost = "k*(t - l)"\n[conclude]\n'
TRUE = loads(FAMILY + 'goal = "c(0, 1) >= base_rate*k"')
FALSE = loads(FAMILY + 'goal = "B(1) < 10*base_rate"')
LOCAL = Settings(seed=5, examples=1200, jobs=2)


@pytest.fixture
def cluster():
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    ) as running:
        yield running


@pytest.fixture
def settings(cluster):
    return replace(LOCAL, scheduler=cluster.scheduler_address)


def test_a_cluster_gives_the_same_result_even_if_a_worker_dies(cluster, settings):
    killed = []

    def kill_once(_):
        if not killed:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    assert campaign(TRUE, settings, kill_once) == campaign(TRUE, LOCAL)
    assert cluster.workers[0].pid != killed[0]
    assert campaign(FALSE, settings) == campaign(FALSE, LOCAL)


def test_the_time_limit_ends_a_shards_process(settings, tmp_path):
    def stuck(index):
        (tmp_path / str(index)).write_text(str(os.getpid()))
        time.sleep(600)

    shards = campaigns._shards(stuck, replace(settings, timeout=2))
    assert next(shards) == Stopped("it was stopped after 2 seconds", timed_out=True)
    shards.close()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "0").read_text()), 0)


def test_losing_the_scheduler_gives_each_verdict_so_far(cluster, settings, monkeypatch):
    told = []

    def close_once(models):
        told.append(models)
        if len(told) == 2:
            monkeypatch.setattr(clusters, "_CONNECTION_SECONDS", 1)
            cluster.close()

    first, second = check_all([TRUE, TRUE], replace(settings, examples=10**8), close_once)
    lost = f"the campaign ended early: the Dask scheduler at {settings.scheduler} was lost"
    assert (first.warnings, second.warnings) == ((lost,), (lost,))
    assert (first.outcome, second.outcome) == ("expected", "expected")
    assert first.coverage.models >= told[-1]
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        list(check_all([TRUE], settings))


def test_a_cluster_with_no_workers_is_given_up(cluster, settings):
    cluster.sync(cluster.workers[0].close)
    assert "no workers" in campaign(TRUE, replace(settings, timeout=0.5)).stopped


def test_without_dask_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="dask"):
        list(check_all([TRUE], replace(LOCAL, scheduler="unused")))
