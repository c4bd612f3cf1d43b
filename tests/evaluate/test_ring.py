from random import Random

from flint import fmpq, fmpq_poly

from verify._evaluate.exact.ring import evident_sign


def test_an_evident_sign_holds_all_over_the_open_interval():
    random, seen = Random(0), set()
    for _ in range(600):
        roots = [fmpq(random.randint(-4, 12), 8) for _ in range(random.randint(0, 5))]
        poly = fmpq_poly([random.choice((-3, 2))])
        for root in roots:
            poly *= fmpq_poly([-root, 1])
        lower, upper = (fmpq(top, 8) for top in sorted(random.sample(range(9), 2)))
        inside = any(lower < root < upper for root in roots)
        # With only real roots Descartes' rule is exact, so the sign must be found too.
        expected = 0 if inside else 1 if poly((lower + upper) / 2) > 0 else -1
        assert evident_sign(poly, lower, upper) == expected, (poly, lower, upper)
        seen.add(expected)
    assert seen == {-1, 0, 1}
