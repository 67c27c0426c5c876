"""The methods of our results, carried by each array so that no global state changes."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

import awkward as ak
import numpy as np
import vector.backends.awkward as vector_awkward
from awkward.contents import Content, NumpyArray, RecordArray

from awkjet._arrays.marks import AREA_FIELDS, JET, RECORD_NAME, ROLE
from awkjet._arrays.outward.moving import MovesAsAJet

HIDDEN_BY_VECTOR = ("tau2", "M2")
_FLAVOURS = tuple(f"net_{quark}" for quark in "duscbt")
_ON_REQUEST = ("constituents", "constituent_index")


class Explained:
    """Says how to get constituents, where Awkward would say only that there are none."""

    fields: list[str]

    def __getattr__(self, name: str) -> Any:
        self._explain(name, AttributeError)
        return super().__getattr__(name)  # type: ignore[misc]

    def __getitem__(self, where: Any) -> Any:
        if isinstance(where, str):
            self._explain(where, ak.errors.FieldNotFoundError)
        return super().__getitem__(where)  # type: ignore[misc]

    def _explain(self, name: str, error: type[Exception]) -> None:
        if name in _ON_REQUEST and name not in self.fields:
            msg = (
                "rotating or boosting jets leaves their constituents behind: move those too"
                if "constituent_index" in self.fields
                else f"these momenta have no {name}: ask for jets with constituents=True"
            )
            raise error(msg)


class ObservablesFirst:
    """Vector has ``tau2`` and ``M2`` for the squared mass, which would hide those observables."""

    fields: list[str]

    @property
    def mass2(self) -> Any:
        return super().tau2  # type: ignore[misc]

    m2 = mass2

    @property
    def tau2(self) -> Any:
        return self["tau2"] if "tau2" in self.fields else self.mass2  # type: ignore[index]

    @property
    def M2(self) -> Any:
        return self["M2"] if "M2" in self.fields else self.mass2  # type: ignore[index]


# Vector derives the record name of its results from these class names.
class Momentum4DArray(
    Explained, ObservablesFirst, MovesAsAJet, vector_awkward.MomentumArray4D
):
    pass


class Momentum4DRecord(
    Explained, ObservablesFirst, MovesAsAJet, vector_awkward.MomentumRecord4D
):
    pass


_OURS = {("*", RECORD_NAME): Momentum4DArray, RECORD_NAME: Momentum4DRecord}


class _Behavior(dict[Any, Any]):
    """Vector's behaviour holds lambdas, so pickle only what the input added to it."""

    def __reduce__(self) -> tuple[Any, ...]:
        known = {id(value): key for key, value in _PLAIN.items()}
        added, copies = {}, {}
        for key, value in self.items():
            if id(value) not in known:
                added[key] = value
            elif _PLAIN.get(key) is not value:  # coffea reuses them under its own names
                copies[key] = known[id(value)]
        return _unpickle, (added, copies)


def _unpickle(added: dict[Any, Any], copies: dict[Any, Any]) -> Mapping[Any, Any]:
    added.update({key: _PLAIN[source] for key, source in copies.items()})
    return _Behavior({**_PLAIN, **added}) if added else _PLAIN


_PLAIN = _Behavior({**vector_awkward.behavior, **_OURS})
_RECENT: deque[tuple[dict[Any, Any], _Behavior]] = deque(maxlen=8)


def jet_behavior(inherited: Mapping[Any, Any] | None) -> Mapping[Any, Any]:
    """Vector's behaviour, with everything that the input has."""
    if inherited is None or inherited is vector_awkward.behavior:
        return _PLAIN
    if isinstance(inherited, _Behavior):
        return inherited
    # Arrays that meet keep a behaviour only if it is the same object; otherwise Awkward
    # merges them into a plain dict, which cannot be pickled.
    for given, behavior in tuple(_RECENT):
        if given == inherited:
            return behavior
    behavior = _extended(inherited)
    _RECENT.appendleft((dict(inherited), behavior))
    return behavior


def is_taken(name: str) -> bool:
    """Whether jets use a name, so that a field of that name would hide or be hidden."""
    return name in (*AREA_FIELDS, *_ON_REQUEST, *_FLAVOURS) or hasattr(
        Momentum4DArray, name
    )


def picklable(array: ak.Array) -> ak.Array:
    """With our copy of its behaviours, if it has any."""
    return ak.Array(array, behavior=array.behavior and jet_behavior(array.behavior))


def _extended(inherited: Mapping[Any, Any]) -> _Behavior:
    behavior = _Behavior({**_PLAIN, **inherited})
    for key, ours in _OURS.items():
        if behavior[key] is vector_awkward.behavior[key]:
            behavior[key] = ours
    if _is_coffeas(behavior):
        from awkjet._arrays.outward.coffea_jets import add_jets_to  # noqa: PLC0415

        add_jets_to(behavior)
    return _PLAIN if behavior == _PLAIN else behavior


def _is_coffeas(behavior: Mapping[Any, Any]) -> bool:
    return hasattr(behavior.get("LorentzVector"), "metric_table")


def name_for_coffea(layout: Content, behavior: Mapping[Any, Any]) -> Content:
    """Name our momenta after coffea's own classes, if the input came from coffea.

    An array that they are put into keeps its behaviours, which would know no name of ours.
    """
    if not _is_coffeas(behavior) or layout.is_numpy or layout.is_unknown:
        return layout
    if not (layout.is_record or layout.is_union):
        return layout.copy(content=name_for_coffea(layout.content, behavior))
    name = layout.parameter("__record__")
    if name not in (None, RECORD_NAME):
        return layout
    parts = [name_for_coffea(part, behavior) for part in layout.contents]
    if name is None:
        return layout.copy(contents=parts)
    fields, name = layout.fields, "LorentzVector"
    if layout.parameter(ROLE) == JET and "Candidate" in behavior:
        # Only candidates add to muons, and they need a charge. Coffea's own jets have zeros.
        name = "Candidate"
        if "charge" not in fields:
            fields = [*fields, "charge"]
            parts.append(NumpyArray(np.zeros(layout.length, np.int32)))
    parameters = {**layout.parameters, "__record__": name}
    return RecordArray(parts, fields, layout.length, parameters=parameters)
