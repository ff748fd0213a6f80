"""Finding a variable under the name that a user gives it."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from solvent.dated_names import readings_of
from solvent.errors import BadInput


def without_spaces(name: str) -> str:
    """A name as a model file can hold it. The trainer matches a table's columns to it."""
    return "".join(name.split())


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower()))


class NameIndex:
    """Finds a name exactly, then without its spaces, then by its words, then with its dates in
    another spelling, as the trainer does.

    So `trucks[north,centre]` finds PuLP's `trucks_north_centre`, and the other way round.
    """

    def __init__(self, names: Iterable[str]):
        self.names = list(names)
        self._exact = {name: place for place, name in enumerate(self.names)}
        self._loose: dict[object, list[int]] = {}
        self._dated: dict[tuple[str, tuple[str, ...]], list[int]] = {}

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        if not self._loose:
            for place, own in enumerate(self.names):
                for key in (without_spaces(own), _words(own)):
                    self._loose.setdefault(key, []).append(place)
        places = self._loose.get(without_spaces(name)) or self._loose.get(_words(name))
        places = places or self._find_by_dates(name)
        if len(places) > 1:
            first, second = (self.names[place] for place in places[:2])
            raise BadInput(f"{name!r} could be {first!r} or {second!r}; write it as one of these")
        return places[0] if places else None

    def _find_by_dates(self, name: str) -> list[int]:
        """Two times that both have offsets are compared as instants, any others by the clock."""
        readings = readings_of(name)
        if readings and not self._dated:
            for place, own in enumerate(self.names):
                for one in readings_of(own):
                    keys = {"local": one.local, "utc": one.utc} if one.utc else {"plain": one.local}
                    for kind, text in keys.items():
                        self._dated.setdefault((kind, _words(text)), []).append(place)
        places: set[int] = set()
        for one in readings:
            tries = [("plain", one.local), ("local", one.local)]
            if one.utc:
                tries = [("utc", one.utc), ("plain", one.local), ("plain", one.with_offset)]
            found = (self._dated.get((kind, _words(text))) for kind, text in tries)
            places.update(next(filter(None, found), []))
        return sorted(places)


class ByName(dict[str, float]):
    """A dictionary whose `[]` also takes a name's other spellings, or a tool's variable."""

    def __getitem__(self, key: Any) -> float:
        name = key if isinstance(key, str) else getattr(key, "name", None)
        if not isinstance(name, str):
            raise KeyError(key)
        if name in self:
            return super().__getitem__(name)
        index = self.__dict__.get("_index")
        if index is None or len(index.names) != len(self):
            index = self.__dict__["_index"] = NameIndex(self)
        place = index.find(name)
        if place is None:
            raise KeyError(key)
        return super().__getitem__(index.names[place])
