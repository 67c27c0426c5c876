"""Storing the oracle's results, for the tests to compare with."""

import awkward as ak


def store(results, path):
    ak.to_parquet(
        ak.Array(results),
        path,
        compression="zstd",
        compression_level=19,
        extensionarray=False,
    )
