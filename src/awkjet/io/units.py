"""Units of momentum."""

_IN_MEV = {"GeV": 1000.0, "MeV": 1.0}
UNITS = tuple(_IN_MEV)


def factor(old: str | None, new: str | None) -> float:
    """What converts between two units. Momenta in no known unit stay as they are."""
    return _IN_MEV[old] / _IN_MEV[new] if old and new else 1.0
