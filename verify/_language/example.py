"""A claim's `[example]` table, to the parts of a model that fill its blanks."""

from collections.abc import Mapping
from dataclasses import replace

from verify._core.build import ONE, ZERO, L, T, sub
from verify._core.claim import Claim
from verify._core.dependencies import is_self_contained
from verify._core.errors import InputError, Place, suggestion
from verify._core.laws import Atom, Beta, Uniform
from verify._core.model import Function, Model, Population
from verify._core.names import PAIR, trait_law
from verify._core.terms import Term, Var
from verify._core.tree import free, substitute
from verify._language import lower, syntax
from verify._language.document import LAW_KEYS, Section
from verify._language.parser import parse, parse_definition
from verify._language.scope import Scope, Setting
from verify._language.written_laws import mixture

_OF_A_GROUP = ("cost", *LAW_KEYS, "rate", "traits")
_NO_BLANK = "the claim doesn't leave this open, so the example can't give it"


def example(section: Section, claim: Claim, setting: Setting) -> Model:
    """Only the parts that the table gives, with its values of the parameters written in."""
    if claim.model.features is not None:
        raise InputError("a claim about a feature space takes none", Place(section.file, "example"))
    section.only((*_OF_A_GROUP, "functions", *PAIR, "groups", "at"))
    reader = _Reader(claim, setting)
    reader.parameters(section.table("at"))
    reader.parts("", section)
    listed = section.table("groups") if "groups" in section else section
    for group in (each for each in section.groups if each in listed):
        if group not in claim.groups:
            raise listed.error(
                group, "the claim has no " + ("such group" if claim.groups else "groups")
            )
        reader.parts(group, section.group(group).only((*_OF_A_GROUP, "share")))
    for place in section.formulas("functions"):
        reader.function(place)
    return Model(reader.costs, reader.populations, reader.functions, reader.values)


class _Reader:
    def __init__(self, claim: Claim, setting: Setting) -> None:
        self._claim, self._model, self._setting = claim, claim.model, setting
        self.costs: dict[str, Term] = {}
        self.populations: dict[str, Population] = {}
        self.functions: dict[str, Function] = {}
        self.values: dict[str, Term] = {}

    def parameters(self, table: Section) -> None:
        for key in table.items:
            if (name := syntax.spelt(key)) not in self._claim.parameters:
                advice = suggestion(name, self._claim.parameters)
                raise table.error(key, f"{key} is no parameter of the claim.{advice}")
            self.values[name] = self._term(table.formula(key), {})

    def parts(self, group: str, section: Section) -> None:
        model = self._model
        if "cost" in section:
            if model.costs.get(group, ONE) is not None:
                raise section.error("cost", _NO_BLANK)
            self.costs[group] = self._term(section.formula("cost"), {L.name: L, T.name: T})
        if "rate" in section:
            name = f"{group}.rate".lstrip(".")
            if name not in model.functions or name in self._setting.functions:
                raise section.error("rate", _NO_BLANK)
            rate = self._term(section.formula("rate"), {L.name: L})
            self.functions[name] = replace(model.functions[name], body=rate)
        if "share" in section:
            self._share(group, section)
        for key in (table := section.table("traits")).items:
            self._law(trait_law(syntax.spelt(key), group), table, key)
        for key in (each for each in LAW_KEYS if each in section):
            self._law(group, section, key)

    def function(self, place: Place) -> None:
        found = parse_definition(place.text, place)
        declared = self._model.functions.get(found.name)
        if found.name not in self._setting.functions or not declared or declared.body is not None:
            advice = suggestion(found.name, self._setting.functions)
            raise InputError(f"{found.name} is no unknown function of the claim.{advice}", place)
        if found.name in self.functions:
            raise InputError(f"{found.name} is given twice", place)
        if found.body is None or len(found.arguments) != len(declared.arguments):
            form = f"{found.name}({', '.join(declared.arguments)}) = ..."
            raise InputError(f"write it in the form {form}", place)
        # An argument may have the name of a parameter, so it has another until those are gone.
        holes = {name: Var(f"#{index}") for index, name in enumerate(found.arguments)}
        body = self._closed(
            lower.term(Scope(self._setting, place, holes), found.body), place, holes
        )
        names = {x.name: Var(y) for x, y in zip(holes.values(), declared.arguments, strict=False)}
        self.functions[found.name] = replace(declared, body=substitute(body, names))

    def _share(self, group: str, section: Section) -> None:
        own = substitute(self._setting.shares[group], self.values)
        unset = [name for name in self._claim.shares if name in free(own)]
        if len(unset) != 1:
            raise section.error("share", "give the other groups' shares" if unset else _NO_BLANK)
        share, rest = self._term(section.formula("share"), {}), substitute(own, {unset[0]: ZERO})
        self.values[unset[0]] = share if own == Var(unset[0]) else sub(rest, share)

    def _law(self, group: str, section: Section, key: str) -> None:
        population = self._model.populations.get(group)
        if population is None and not group:
            raise section.error(
                key, "the claim has groups, so it belongs under one of them, as in [example.a]"
            )
        if population is None or population.law is not None:
            raise section.error(key, _NO_BLANK)
        if group in self.populations:
            raise section.error(key, "give population or positives, not both")
        if section.says(key, "same"):
            raise section.error(key, "write the law out: an example has no other to refer to")
        place = section.formula(key)
        law = mixture(Scope(self._setting, place), parse(place.text, place))
        for term in Model({}, {"": Population(law)}).formulas():
            self._closed(term, place, {L.name: L})
        if population.span and not all(isinstance(x, Atom | Beta | Uniform) for _, x in law.parts):
            raise section.error(key, "an unknown trait lies in (0, 1]: mix Atom, Uniform and Beta")
        of_positives = key == "positives" and not population.span
        filled = law.substitute(self.values)
        self.populations[group] = replace(population, law=filled, of_positives=of_positives)

    def _term(self, place: Place, local: Mapping[str, Var]) -> Term:
        term = lower.term(Scope(self._setting, place, local), parse(place.text, place))
        return self._closed(term, place, local)

    def _closed(self, term: Term, place: Place, local: Mapping[str, Var]) -> Term:
        if not is_self_contained(term):
            raise InputError("an example can't use a cost, a mean or a declared function", place)
        term = substitute(term, self.values)
        if unset := sorted(free(term) - {each.name for each in local.values()}):
            raise InputError(f"it uses {unset[0]}, so at must first give {unset[0]} a value", place)
        return term
