import pytest

from verify._core.errors import InputError
from verify._language import load, loads


def statement(text):
    return f'[conclude]\nx = "{text}"'


def doubling(levels, first="x + x"):
    steps = [f'"f{n + 1}(x) = f{n}(f{n}(x))"' for n in range(levels)]
    return f'define = ["f0(x) = {first}", {", ".join(steps)}]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('cots = "t - l"', "cots: unknown key cots. Did you mean cost?"),
        ("[a]\nshares = 1", "a.shares: unknown key shares. Did you mean share?"),
        ('[a]\nexpect = "holds"', "must come before the first [table]"),
        ('[conclude]\nexpect = "refuted"', "put it before the first [table]"),
        ('expect = "refutd"', "Did you mean refuted?"),
        ('data = "x.csv"\ncolumns = { scor = "w" }', "Did you mean score?"),
        ('data = "x.csv"\ndecimal = ";"', "decimal: it must be one of"),
        ("format = 2", "upgrade verify"),
        ("cost = 4*(t - l)", "line 1"),
        ("cost\N{NO-BREAK SPACE}= 1", "no-break space"),
        ("```toml\ncost = 1\n```", "Markdown fence"),
        ("cost = true", "a formula in quotes"),
        ("cost = nan", "finite"),
        ('cost = "4*(t - l"', "cost, column 9: a bracket is never closed"),
        ('cost = "4(t - l)"', "column 2: unexpected '('"),
        ('cost = "0,5*(t - l)"', "decimals take a point"),
        ('cost = "c(l, t)"', "refers to itself"),
        ('cost = "(t - l)/base_rate"', "can't use a mean"),
        ("cost = \"__import__('os')\"", "cost, column 12"),
        ('population = "Betta(2, 2)"', "Did you mean Beta?"),
        ('population = "Beta(2)"', "wrong number of arguments"),
        ('population = "Beta(2, 2)*Atom(1)"', "a law is"),
        ('population = "Atom(1)"\npositives = "Atom(1)"', "not both"),
        ('population = "Atom(1)"\n' + statement("G(1) > 0"), "two groups"),
        ('[a]\npopulation = "same"', "only [b]"),
        ("[a]\nshare = 0.5\n[b]\nshare = 0.25", "sum to 1"),
        ("[a]\nshare = 1", "strictly between"),
        ("benefit = 0", "positive"),
        ('benefit = "2*benefit"', "benefit: it refers to itself"),
        ('rate = "l*tau_0"', "rate: it refers to itself"),
        ('parameters = ["t > 0"]', "can't be declared"),
        ('parameters = ["alpha == 1"]', "use define"),
        ('parameters = ["0 < s < tau_star"]', "use [assume]"),
        ('parameters = ["p > 0"]\ndefine = ["q = 1", "q = 2"]', "declared twice"),
        ('define = ["H(t) = K(t)", "K(t) = H(t)"]', "H -> K -> H"),
        (
            'define = ["H(t) = B_alll(t)"]',
            "define[1], column 8: unknown name B_alll. Did you mean B_all?",
        ),
        (statement("B(1/2)"), "conclude.x, column 1: a statement is needed"),
        (statement("B(t) >= 0"), "forall"),
        (statement("B > 0"), "B is a function"),
        (statement("B(1, 2) > 0"), "takes 1 argument, not 2"),
        (statement("B(1) = 0"), "write =="),
        (statement("increasing_a(B)"), "depends on no law or cost"),
        (statement("increasing(c)"), "column 1: c takes 2 arguments"),
        (statement("forall 0 < t < tau_str: B(t) >= 0"), "Did you mean tau_star?"),
        (statement("forall 0 < t < 1: forall 0 < t < 1: t > 0"), "t is already bound"),
        (statement("forall 0 < l < 1: E(l) > l"), "bound by E and also"),
        (statement("sup(0 < t < u < 1: t < u) > 0"), "exactly one variable"),
        (statement("iterate(F, 1, 1/2) > 0"), "whole number"),
        (statement("1 > 0") + '\n[witness]\nconclusion = "z"', "name one of the conclusions"),
        (statement("1 > 0") + '\n[witness]\nconclusion = "x"\nat = { t = 1 }', "isn't a parameter"),
        ('[hints]\nlemmas = ["theorem-4-l"]', "Did you mean theorem-4-"),
        ("[features]\nlikelihoods = [0.5, 1]\ncosts = [[0, 1], [0]]", "costs[2]: it has 1 entries"),
        ("[features]\nlikelihoods = [0]\ncosts = [[0]]", "lies in (0, 1]"),
    ],
)
def test_the_message_names_the_place_and_the_cause(text, message):
    with pytest.raises(InputError) as refusal:
        loads(text, file="mine.toml")
    assert str(refusal.value).startswith("mine.toml")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ('cost = "9^9^9^9"', "10,000 digits"),
        ('cost = "1e999999999999"', "10,000 digits"),
        ("cost = 1e999999", "10,000 digits"),
        ('cost = "exp(exp(exp(9)))"', "10,000 digits"),
        ('cost = "gamma(10^9)"', "10,000 digits"),
        ('cost = "(t - l)^100000"', "degree"),
        (f'cost = "{"(" * 5000}t{")" * 5000}"', "100 levels"),
        (f'cost = "{"-" * 5000}t"', "100 levels"),
        (f"cost = {'[' * 50_000}", "100 levels"),
        ("#" * 300_000, "256 KiB"),
        (doubling(20, "x*x") + 'cost = "f20(3)"', "10,000 digits"),
        (doubling(20, "x*x") + 'cost = "f20(t)"', "degree"),
        (doubling(20, "exp(x)") + 'cost = "f20(t)"', "150 levels"),
        (doubling(20) + 'cost = "f20(t)"', "200,000 nodes"),
    ],
    ids=lambda each: each[:20],
)
def test_input_past_a_limit_is_refused(text, limit):
    with pytest.raises(InputError, match=limit):
        loads(text)


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    text = 'cost = "4*(t - l)"\n[conclude]\nx = """\nforall 0 <= t <= 1:\n  B(t) >= 0"""\n'
    (tmp_path / "saved.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(tmp_path / "saved.toml").conclusions == loads(text).conclusions


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "wide.toml").write_text('cost = "t - l"', encoding="utf-16-le")
    with pytest.raises(InputError, match="UTF-8"):
        load(tmp_path / "wide.toml")


def test_assumptions_that_miss_a_groups_own_cost_get_a_warning():
    text = '[b]\ncost = "any"\n[assume]\nm = "outcome_monotonic{}"'
    assert "outcome_monotonic_b" in loads(text.format("")).warnings[0]
    assert not loads(text.format("_b")).warnings
