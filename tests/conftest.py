import pytest

from verify._check import workers


@pytest.fixture
def patch_workers(monkeypatch):
    """Like `monkeypatch.setattr`, but in the workers, which share nothing with this process."""

    def patch(target, value):
        run = workers.run

        def patched(task):
            def work(*journal):
                pytest.MonkeyPatch().setattr(target, value)
                return task(*journal)

            return work

        monkeypatch.setattr(workers, "run", lambda tasks, **how: run(map(patched, tasks), **how))

    return patch
