import subprocess
import sys
import tomllib
from pathlib import Path


def test_list_and_show_agree(verify):
    title = tomllib.loads(verify("show", "theorem-4-1")[1])["title"]
    assert title in verify("list", "theorem-4")[1]
    assert "counterexamples/theorem-4-1-printed" in verify("list")[1]


def test_a_misspelt_name_gets_the_nearest(verify):
    code, _, err = verify("show", "corolary-3-1")
    assert (code, "Did you mean corollary-3-1?" in err) == (2, True)


def test_a_new_file_is_a_claim_that_holds_and_is_never_overwritten(verify):
    assert verify("new")[0] == verify("check", "claim.toml")[0] == 0
    Path("claim.toml").write_text("mine")
    assert verify("new")[0] == 2
    assert Path("claim.toml").read_text() == "mine"


def test_listing_imports_no_engine():
    script = "import sys, verify._cli.main as m; m.main(['list']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"sympy", "z3", "flint", "hypothesis", "numpy", "lark"} & set(done.stdout.split())
