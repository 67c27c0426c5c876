"""The Parquet format for jets, as described in docs/command-line.md."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import awkward as ak

import awkjet

# Rises when a column or metadata key is removed or changes its meaning.
FORMAT_VERSION = 1

_JET_FIELDS = ("pt", "eta", "phi", "mass", "constituent_index")


def write_jets(
    path: Path, chunks: Iterable[ak.Array], settings: Mapping[str, object]
) -> int:
    """Write each chunk of events as it arrives, and return the number of jets.

    `settings` says how the jets were made, and goes into the file's metadata.
    """
    metadata = {
        "format_version": FORMAT_VERSION,
        "version": awkjet.__version__,
        **settings,
    }
    jet_count = 0

    def as_rows(jets: ak.Array) -> ak.Array:
        nonlocal jet_count
        jet_count += int(ak.sum(ak.num(jets)))
        fields = {name: getattr(jets, name) for name in _JET_FIELDS}
        records = ak.zip(fields, depth_limit=2, with_name="Momentum4D")
        return ak.Array({"jets": records}, attrs={"awkjet": metadata})

    try:
        ak.to_parquet_row_groups(map(as_rows, chunks), path)
    except RuntimeError as error:
        # After a failed write, closing the file fails too and hides the cause.
        if isinstance(error.__context__, OSError):
            raise error.__context__ from None
        raise
    return jet_count
