"""Reading particles from a ROOT TTree, a chunk at a time."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import awkward as ak
import uproot

from awkjet.io.branches import Collection, choose_collection, find_collections

# About a million float32 particles: the fixed costs of a chunk are small beside that.
CHUNK_SIZE = "16 MB"


@dataclass(frozen=True)
class ParticleReader:
    """One collection of an open ROOT file."""

    path: Path
    tree: uproot.TTree
    collection: Collection

    @property
    def entries(self) -> int:
        return int(self.tree.num_entries)

    def chunks(self) -> Iterator[tuple[int, ak.Array]]:
        """Yield the first entry number and the particles of consecutive chunks.

        An empty tree gives one empty chunk, so that its output still has a type.
        """
        branches = self.collection.branches
        first_entry = 0
        for columns in self._read_columns(list(branches.values())):
            coordinates = {name: columns[branch] for name, branch in branches.items()}
            try:
                particles = ak.zip(coordinates)
            except ValueError as error:
                raise ValueError(
                    f"{self.path}: the lists in {self.collection} differ in length"
                ) from error
            yield first_entry, particles
            first_entry += len(particles)

    def _read_columns(self, names: list[str]) -> Iterator[ak.Array]:
        # Expressions and name patterns would misread branches with odd characters.
        def wanted(branch: uproot.TBranch) -> bool:
            return branch.name in names

        with _reading(self.path):
            if self.entries == 0:
                yield self.tree.arrays(filter_branch=wanted)
            else:
                yield from self.tree.iterate(filter_branch=wanted, step_size=CHUNK_SIZE)


@contextmanager
def open_particles(
    path: Path, tree: str | None = None, collection: str | None = None
) -> Iterator[ParticleReader]:
    """Open the particles of a file; a name is needed only where there is a choice."""
    with _reading(path):
        file = uproot.open(path, handler=uproot.MultithreadedFileSource)
    with file:
        with _reading(path):
            classes = file.classnames(cycle=False)
        names = _tree_names(path, classes, tree)
        with _reading(path):
            trees = {name: file[name] for name in names}
            found = [
                group
                for name in names
                for group in find_collections(name, _list_branches(trees[name]))
            ]
        try:
            chosen = choose_collection(found, collection)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        yield ParticleReader(path, trees[chosen.tree], chosen)


def _tree_names(path: Path, classes: dict[str, str], wanted: str | None) -> list[str]:
    names = [name for name, kind in classes.items() if kind == "TTree"]
    if not names:
        kinds = ", ".join(sorted(set(classes.values()))) or "nothing"
        raise ValueError(f"{path}: no TTree; the file holds {kinds}")
    if wanted is None:
        return names
    if wanted not in names:
        raise ValueError(
            f"{path}: no tree {wanted!r}; choose with --tree: {', '.join(names)}"
        )
    return [wanted]


def _list_branches(tree: uproot.TTree) -> list[str]:
    return [
        branch.name
        for branch in tree.branches
        if isinstance(branch.interpretation, uproot.AsJagged)
    ]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from error
    # A damaged file fails with whatever its decompressor or deserialiser raises.
    except Exception as error:
        detail = textwrap.shorten(str(error), 100) or type(error).__name__
        raise ValueError(
            f"cannot read {path}: it is damaged or not a ROOT file ({detail})"
        ) from error
