import pytest

from verify._cli.main import main


@pytest.fixture
def verify(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder, and return its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)

    def run(*words):
        return (main(words), *capsys.readouterr())

    return run
