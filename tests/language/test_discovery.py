import pytest

from verify._core import library
from verify._language.discovery import is_claim

MODEL = 'cost = "4*(t - l)"\npopulation = "Uniform(0, 1)"\n'
CLAIM = MODEL + '[conclude]\nbest = "tau_star == 3/4"\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLAIM, True),
        (CLAIM.replace('"', ""), True),
        (CLAIM.replace("conclude", "goals"), True),
        (CLAIM.replace("conclude", "Conclde"), True),
        ('conclude = { x = "B(1) >= 0" }', True),
        ('author = "me"\nyear = 2020\n[conclude]\nx = "increasing(B_a"', True),
        ('parameters = ["k > 0"]\n[conclude]\nx = "k + 1 >> k"', True),
        ('[assume]\nx = "atomless"\n[conclusion]\nx = "B(1) >= 0"', True),
        (MODEL, False),
        ('[assume]\nx = "atomless"', False),
        (f"[[case]]\nfile = '''\n{CLAIM}'''", False),
        ('conclude = "yes"', False),
        ("[conclude]\nretries = 3", False),
        ('[conclude]\nmessage = "Thanks for playing (really)"', False),
        ('[conclude]\nmessage = "<b>bye</b>" oops', False),
        ('[server]\nport = 1\n[conclude]\nwhen = "errors > 3"', False),
        ('[assume]\nrole = "admin"\n[include]\npath = "x"', False),
        ('[package]\nname = "x"\n[features]\ndefault = []', False),
        ('[tool.x.conclude]\nx = "B(1) > 0"', False),
        ("not TOML, we conclude", False),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_claims_are_told_from_other_toml(tmp_path, text, encoding, expected):
    (path := tmp_path / "file.toml").write_text(text, encoding=encoding)
    assert is_claim(path) == expected


def test_every_library_entry_is_a_claim():
    assert [name for name, path in library.entries().items() if not is_claim(path)] == []
