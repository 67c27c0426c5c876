"""The numerical columns of a TTree and of an RNTuple."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import uproot

from awkjet._recognition.coordinates import coordinate_of
from awkjet.io.failures import UnreadableError, decoding
from awkjet.io.readers import root_checks, table
from awkjet.io.readers.table import Columns
from awkjet.io.storage.files import File


class TTree:
    def __init__(self, file: File, tree: Any) -> None:
        self._file = file
        self.entries = int(tree.num_entries)
        self._branches: dict[str, Any] = {}
        self._members: dict[str, tuple[str, ...]] = {}  # of the objects in a branch
        self.types: dict[str, str] = {}
        self._add(tree, "")
        self.titles = {name: branch.title for name, branch in self._branches.items()}

    def _add(self, parent: Any, prefix: str) -> None:
        seen = set()
        for branch in parent.branches:
            # Delphes can write two collections under one name. ROOT finds the first.
            if branch.name in seen:
                continue
            seen.add(branch.name)
            # Split classes may or may not repeat their parent's name.
            own = branch.name.startswith(prefix)
            name = branch.name if own else prefix + branch.name
            if branch.branches:
                self._add(branch, name.rstrip(".") + ".")
            elif name.endswith(".fBits"):
                continue  # longer in objects that are referred to, which uproot misreads
            elif kind := _numerical_type(branch.interpretation):
                self._branches[name], self.types[name] = branch, kind
            else:
                for fields, kind in _momentum_members(branch):
                    column = ".".join([name, *fields])
                    self._branches[column], self.types[column] = branch, kind
                    self._members[column] = fields

    def blocks(self, name: str) -> tuple[Sequence[int], Sequence[float]]:
        branch = self._branches[name]
        baskets = range(branch.num_baskets if self.entries else 0)
        ratio = max(branch.member("fTotBytes") / (branch.member("fZipBytes") or 1), 1)
        sizes = [ratio * branch.basket_compressed_bytes(basket) for basket in baskets]
        return branch.entry_offsets[: len(sizes)], sizes

    def read(self, names: Sequence[str], start: int, stop: int) -> Columns:
        branches = {name: self._branches[name] for name in names}
        if any(branch.num_entries > self.entries for branch in branches.values()):
            cause = "some branches have more entries than the tree"
            raise UnreadableError(self._file, cause)
        with decoding(self._file):
            distinct = {branch.cache_key: branch for branch in branches.values()}
            arrays = {
                key: branch.array(entry_start=start, entry_stop=stop)
                for key, branch in distinct.items()
            }
        return {
            name: table.pick(arrays[branch.cache_key], self._members.get(name, ()))
            for name, branch in branches.items()
        }


def _momentum_members(branch: Any) -> list[table.Leaf]:
    """Of a vector of TLorentzVector, which ROOT does not split into branches.

    A TClonesArray of them is split, but only as far as the TVector3 ``fP``.
    """
    interpretation = branch.interpretation
    is_split = branch.name.endswith(".fP")
    if not (
        isinstance(interpretation, uproot.AsJagged)
        and isinstance(interpretation.content, uproot.AsStridedObjects)
        and (is_split or "vector<TLorentzVector>" in branch.typename)
    ):
        return []
    return [
        leaf
        for leaf in table.leaves(interpretation.awkward_form(branch.file).type)
        if coordinate_of("fP." * is_split + ".".join(leaf.fields))
    ]


def _numerical_type(interpretation: Any) -> str | None:
    if isinstance(interpretation, uproot.AsJagged):
        inner = _numerical_type(interpretation.content)
        return inner and f"var * {inner}"
    if not isinstance(interpretation, uproot.interpretation.numerical.Numerical):
        return None
    dtype = interpretation.to_dtype
    if dtype.base.kind == "V":  # a record, or an object without members
        return None
    return " * ".join([*map(str, dtype.shape), dtype.base.name])


class NTuple:
    def __init__(self, file: File, ntuple: Any) -> None:
        self._file, self._ntuple = file, ntuple
        with decoding(file):
            root_checks.verify_envelopes(ntuple)
            self.entries = int(ntuple.num_entries)
            ntuple.file.source.sealed |= root_checks.sealed_pages(ntuple)
        form = ntuple.to_akform(filter_field=_is_split)[0]
        self._leaves = {
            ".".join(leaf.fields): leaf
            for leaf in table.leaves(form.type)
            # Converted trees keep their data in these, and show it again by its old names.
            if not leaf.fields[0].startswith("_collection")
        }
        self.types = {name: leaf.type for name, leaf in self._leaves.items()}
        self.titles = {
            record.field_name: record.field_desc for record in ntuple.field_records
        }

    def blocks(self, _: str) -> tuple[Sequence[int], Sequence[float]]:
        clusters = self._ntuple.cluster_summaries if self.entries else []
        # Four columns of momenta take at most the whole file.
        entry_size = self._ntuple.file.source.num_bytes / 4 / max(self.entries, 1)
        return (
            [cluster.num_first_entry for cluster in clusters],
            [entry_size * cluster.num_entries for cluster in clusters],
        )

    def read(self, names: Sequence[str], start: int, stop: int) -> Columns:
        wanted = set(names)
        with decoding(self._file):
            array = self._ntuple.arrays(
                filter_field=lambda field: field.path in wanted,
                entry_start=start,
                entry_stop=stop,
            )
        return {name: table.pick(array, self._leaves[name].fields) for name in names}


def _is_split(field: Any) -> bool:
    """uproot cannot describe a field that is, or holds, an object stored whole."""
    whole = field.record.struct_role == uproot.const.RNTupleFieldRole.STREAMER
    return not whole and all(map(_is_split, field.fields))


KINDS: dict[str, type[TTree | NTuple]] = {
    "TTree": TTree,
    "TNtuple": TTree,
    "ROOT::RNTuple": NTuple,
}
