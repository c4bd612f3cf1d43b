import pickle
import weakref
from dataclasses import replace
from fractions import Fraction

from verify._core.build import ONE, TRUE, ZERO, L, T, add, compare, div, mul, num
from verify._core.terms import (
    Add,
    Cost,
    Derivative,
    Div,
    Forall,
    Integral,
    Max,
    Mean,
    Min,
    Num,
    Var,
)
from verify._core.tree import canonical, free, instantiate, leading_variables, size, substitute

X = Var("x")


def test_substitution_renames_a_binder_that_would_capture():
    burden = Mean("", True, "l", Cost("", L, T))
    assert substitute(burden, {"t": L}) == Mean("", True, "l_1", Cost("", Var("l_1"), L))


def test_the_ends_of_an_integral_are_outside_its_scope():
    area = Integral("x", X, ZERO, X)
    assert free(area) == {"x"}
    assert substitute(area, {"x": ONE}) == Integral("x", X, ZERO, ONE)


def test_canonical_ignores_bound_names_and_keeps_free_ones():
    def mean(variable, other):
        return canonical(Mean("", True, variable, add(Var(variable), Var(other))))

    assert mean("l", "t") == mean("k", "t") != mean("l", "u")


def test_folding_never_hides_an_undefined_value():
    assert mul(ZERO, X) == ZERO
    assert mul(ZERO, Div(ONE, X)) != ZERO
    assert div(X, X) == Div(X, X)


def test_a_part_of_a_canonical_tree_keeps_its_free_variables():
    whole = canonical(Forall(("t",), TRUE, compare("<", ZERO, Mean("", True, "l", Cost("", L, T)))))
    mean = whole.body.right
    assert free(canonical(mean)) == free(mean) == set(whole.variables)


def test_a_point_outside_the_range_is_no_witness():
    statement = Forall(("t",), compare("<", ZERO, T), compare("<", T, ONE))
    assert leading_variables(statement) == ("t",)
    assert instantiate(statement, {"t": num(-1)}) == TRUE
    assert instantiate(statement, {"t": num(2)}) != TRUE


def test_equal_trees_are_one_object_however_they_are_made():
    tree = add(X, num(2, 4))
    assert tree is Add(terms=(Var("x"), Num(Fraction(1, 2)))) is pickle.loads(pickle.dumps(tree))
    assert tree is not add(X, num(1, 3)) and Min(X, T) is not Max(X, T)
    assert Derivative("x", X, T) is replace(Derivative("x", X, X, True), at=T)


def test_a_tree_travels_without_what_it_remembered():
    tree = add(X, Var("elsewhere"))
    before = pickle.dumps(tree)
    free(tree), size(tree)
    assert pickle.dumps(tree) == before


def test_a_tree_that_nobody_holds_is_forgotten():
    held = weakref.ref(add(X, Var("short-lived")))
    assert held() is None
