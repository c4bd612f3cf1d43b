import pytest

from verify._check.claim import check
from verify._check.settings import Settings
from verify._language import applied, load, loads


@pytest.fixture
def checked(tmp_path):
    """The result for a claim's text or a library entry, with a model and a table if given."""

    def read(text):
        return loads(text, file=str(tmp_path / "claim.toml")) if "=" in text else load(text)

    def result(text, model=None, table=None, examples=20):
        if table:
            (tmp_path / "people.csv").write_text(table)
        claim = read(text) if model is None else applied(read(text), read(model))
        return check(claim, Settings(examples=examples, jobs=1))

    return result
