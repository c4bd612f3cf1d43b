"""Frozen values of which there is only ever one copy, so that equality is identity.

Trees are large, and are compared and used as keys all the time. This way either takes one step,
and whatever is remembered about a subtree serves every model that has it. A hash is an address,
so nothing may depend on the order of a set of these.
"""

from dataclasses import dataclass
from threading import RLock
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform
from weakref import WeakValueDictionary

_T = TypeVar("_T")
_ALIVE: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()
_MAKING = RLock()


class Interned:
    __match_args__: ClassVar[tuple[str, ...]]

    def __new__(cls, *fields: Any, **named: Any) -> Self:
        if len(fields) < len(names := cls.__match_args__):
            rest = names[len(fields) :]
            fields += tuple(named.pop(x) if x in named else getattr(cls, x) for x in rest)
        assert not named
        return cls.known_by((cls, *fields), fields)

    @classmethod
    def known_by(cls, key: tuple[Any, ...], fields: tuple[Any, ...]) -> Self:
        with _MAKING:
            found: Self | None = _ALIVE.get(key)
            if found is None:
                found = _ALIVE[key] = object.__new__(cls)
                found.__dict__.update(zip(cls.__match_args__, fields, strict=True))
        return found

    @property
    def fields(self) -> tuple[Any, ...]:
        values = self.__dict__
        return tuple([values[name] for name in self.__match_args__])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.fields


@dataclass_transform(frozen_default=True, eq_default=False)
def interned(cls: type[_T]) -> type[_T]:
    """Declares the fields of a subclass of `Interned`."""
    return dataclass(frozen=True, eq=False, init=False)(cls)
