"""The methods of our results, carried by each array so that no global state changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import awkward as ak
import vector.backends.awkward as vector_awkward

RECORD_NAME = "Momentum4D"
_ON_REQUEST = ("constituents", "constituent_index")


class _Explained:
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
            msg = f"these jets have no {name}: ask for them with constituents=True"
            raise error(msg)


# Vector derives the record name of its results from these class names.
class Momentum4DArray(_Explained, vector_awkward.MomentumArray4D):
    pass


class Momentum4DRecord(_Explained, vector_awkward.MomentumRecord4D):
    pass


_OURS = {("*", RECORD_NAME): Momentum4DArray, RECORD_NAME: Momentum4DRecord}


class _Behavior(dict[Any, Any]):
    """Vector's behaviour holds lambdas, so pickle only what the input added to it."""

    def __reduce__(self) -> tuple[Any, ...]:
        known = (vector_awkward.behavior, _OURS)
        added = {
            key: value
            for key, value in self.items()
            if all(behavior.get(key) is not value for behavior in known)
        }
        return jet_behavior, (added or None,)


_PLAIN = _Behavior({**vector_awkward.behavior, **_OURS})


def jet_behavior(inherited: Mapping[Any, Any] | None) -> Mapping[Any, Any]:
    """Vector's behaviour, with everything that the input has."""
    if inherited is None or inherited is vector_awkward.behavior:
        return _PLAIN
    if isinstance(inherited, _Behavior):
        return inherited
    behavior = _Behavior({**_PLAIN, **inherited})
    for key, ours in _OURS.items():
        if behavior[key] is vector_awkward.behavior[key]:
            behavior[key] = ours
    return behavior
