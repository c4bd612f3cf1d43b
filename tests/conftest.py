import pytest

from verify._check import workers


@pytest.fixture
def patch_workers(monkeypatch):
    """Like `monkeypatch.setattr`, but in the workers, which share nothing with this process."""
    run = workers.run

    def patch(target, value):
        def patched(task):
            def work():
                pytest.MonkeyPatch().setattr(target, value)
                return task()

            return work

        monkeypatch.setattr(workers, "run", lambda tasks, **how: run(map(patched, tasks), **how))

    return patch
