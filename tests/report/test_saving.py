"""Nobody's own file is replaced, and a failed write leaves the old file."""

from pathlib import Path

import pytest

from verify._core.errors import InputError
from verify._report import saving

OURS = f"% {saving.SIGNATURE}.\nold".encode()


@pytest.mark.parametrize("before", [b"", OURS])
def test_an_empty_file_or_one_of_ours_is_replaced(tmp_path, before):
    (path := tmp_path / "report.tex").write_bytes(before)
    saving.save({path: b"new"})
    assert path.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("before", [b"my paper", b"\\documentclass{article}\n" + OURS])
def test_another_file_stops_every_write(tmp_path, before):
    (path := tmp_path / "paper.tex").write_bytes(before)
    with pytest.raises(InputError, match="left alone"):
        saving.save({tmp_path / "figure.pdf": b"new", path: b"new"})
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a file"):
        saving.save({tmp_path: b"new"})


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full(self, data):
        self.touch()
        raise OSError(28, "No space left on device")

    (path := tmp_path / "report.tex").write_bytes(OURS)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(InputError, match="No space left"):
        saving.save({path: b"new"})
    assert path.read_bytes() == OURS
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_stays_a_link(tmp_path):
    (target := tmp_path / "target.tex").write_bytes(OURS)
    (link := tmp_path / "link.tex").symlink_to(target)
    saving.save({link: b"new"})
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
