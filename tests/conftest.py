import pytest

from verify._check import workers


@pytest.fixture
def patch_workers(monkeypatch):
    """Like `monkeypatch.setattr`, but in the workers, which share nothing with this process."""

    def patch(target, value):
        start = workers._Worker._start

        def patched(worker, task):
            def work(*journal):
                pytest.MonkeyPatch().setattr(target, value)
                return task(*journal)

            start(worker, work)

        monkeypatch.setattr(workers._Worker, "_start", patched)

    return patch
