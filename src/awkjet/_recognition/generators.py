"""Generator records: their status and particle codes, and which particles are final.

A record holds decayed particles as well as their products, so clustering all of it would
count momentum several times.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from awkjet.errors import Argument, InputError

Mask: TypeAlias = npt.NDArray[np.bool_]
Numbers: TypeAlias = npt.NDArray[Any]

SELECTIONS = ("visible", "final", "all")

# In lower case and without underscores, and the best first.
_STATUSES = (
    *("generatorstatus", "statushepmc", "hepmcstatus", "genstatus", "mcstatus"),
    *("status", "statuscode", "fstatuscode", "isthep", "istup"),
)
_CODES = (
    *("pdgid", "pdg", "pdgcode", "fpdgcode", "pdgnumber", "mcpdg"),
    *("idpdg", "idhep", "idup", "pid"),
)
_CODES_OR_SERIAL_NUMBERS = ("id", "particleid")

COMMON_CODES = (11, 13, 22, 111, 130, 211, 310, 321, 2112, 2212)
_NEUTRINOS = (12, 14, 16)
INVISIBLE = (
    *_NEUTRINOS,
    18,
    # Sneutrinos of either hand, and excited, Kaluza-Klein and right-handed neutrinos.
    *(k * 100_000 + nu for k in (10, 20, 40, 51, 61, 99) for nu in _NEUTRINOS),
    *(1000022, 1000023, 1000025, 1000035, 1000045),  # neutralinos
    *(39, 1000039, 5000039, 5100039),  # gravitons and the gravitino
    *(51, 52, 53, 5100022),  # dark matter
    *(4900022, 4900101, 4900111, 4900113, 4900211, 4900213),  # a hidden valley
)

# Pythia 8 negates the status of what is gone, and has no code below 11.
_PYTHIA_FIRST = 11
_PYTHIA_HADRONS = (81, 99)
_NEVER_FINAL = (2, 4, 11, 12, 21)  # decayed, or incoming in either convention


class Labels(NamedTuple):
    """The columns of the status and of the particle code, where there are any."""

    status: str | None
    code: str | None

    @property
    def code_is_certain(self) -> bool:
        """Delphes' PID is a PDG code, whereas a pid may be a particle's number."""
        return (
            self.code is not None and self.code != "pid" and _plain(self.code) in _CODES
        )

    def are_codes(self, ids: Numbers | None) -> bool:
        """Whether the values of `code` are surely PDG codes: no serial number is negative."""
        antiparticles = -np.array((*COMMON_CODES, *_NEUTRINOS, 2, 3, 4, 5))
        return self.code_is_certain or (
            ids is not None and bool(np.isin(ids, antiparticles).any())
        )

    def refuse_doubtful_codes(self, ids: Numbers | None, other: str) -> None:
        """Raise if particles would be dropped for what may be their serial numbers."""
        if ids is not None and not (self.are_codes(ids) or are_visible(ids).all()):
            raise InputError(
                f"{self.code} has values that as PDG codes are invisible particles: if it "
                "holds such codes, pass ",
                Argument("select", "visible"),
                ", and otherwise ",
                Argument("select", other),
            )

    def check_can_select(self, select: str) -> None:
        if select == "all" or self.code or (select == "final" and self.status):
            return
        if not self.status:
            problem = "there is neither a status nor a PDG code, so this is no generator record"
            raise InputError(f"cannot select {select} particles: {problem}")
        raise InputError(
            f"cannot tell visible particles without a PDG code beside {self.status}: "
            "call its column pdgId, or pass ",
            Argument("select", "final"),
        )


@functools.lru_cache(maxsize=256)
def find_labels(names: tuple[str, ...]) -> Labels:
    plain = {_plain(name): name for name in reversed(names)}

    def first(spellings: tuple[str, ...]) -> str | None:
        return next((plain[key] for key in spellings if key in plain), None)

    return Labels(first(_STATUSES), first(_CODES + _CODES_OR_SERIAL_NUMBERS))


def _plain(name: str) -> str:
    # A trailing underscore stays: it marks a field that was set aside.
    return name[:-1].lower().replace("_", "") + name[-1:].lower()


def are_selected(status: Numbers | None, codes: Numbers | None, owner: Numbers) -> Mask:
    """The final particles if there is a status, and the visible if there are codes.

    ``owner`` numbers each particle's list, and NaN stands for a missing value.
    """
    chosen = np.ones(len(owner), np.bool_)
    if status is not None:
        chosen = _are_final(status, owner)
        if not chosen.any() and not np.isnan(status).all():
            raise InputError(
                f"no particle is final, since their status is {describe_statuses(status)} "
                "where HepMC has 1: to use them all, pass ",
                Argument("select", "all"),
            )
    return chosen if codes is None else chosen & are_visible(codes)


def are_visible(codes: Numbers) -> Mask:
    return ~np.isin(np.abs(codes), INVISIBLE)


def _are_final(status: Numbers, owner: Numbers) -> Mask:
    """By HepMC's convention or by Pythia 8's, whichever a list shows."""
    is_gone = status <= -_PYTHIA_FIRST
    by_hepmc = _in_list_with(status == 1, owner) & ~_in_list_with(is_gone, owner)
    others = status[~by_hepmc]
    low, high = _PYTHIA_HADRONS
    by_pythia = is_gone.any() or (
        ((others >= low) & (others <= high)).any()
        and not np.isin(others, _NEVER_FINAL).any()
    )
    return np.where(by_hepmc, status == 1, by_pythia & (status > 0))


def mixed_lists(status: Numbers, owner: Numbers, *, has_codes: bool) -> Numbers:
    """The numbers of the lists that hold both final particles and others.

    Without particle codes, a status of only 0 and 1 is taken for a flag of quality.
    """
    others = (status != 1) & (has_codes | (status != 0))
    by_hepmc = others & _in_list_with(status == 1, owner)
    by_pythia = (status <= -_PYTHIA_FIRST) & _in_list_with(status > 0, owner)
    low, high = _PYTHIA_HADRONS
    by_both = (status == 2) & _in_list_with((status >= low) & (status <= high), owner)
    return np.extract(by_hepmc | by_pythia | by_both, owner)


def describe_statuses(status: Numbers) -> str:
    values = [f"{value:g}" for value in np.unique(status)]
    return ", ".join(values[:6]) + ", ..." * (len(values) > 6)


def _in_list_with(chosen: Mask, owner: Numbers) -> Mask:
    """For each particle, whether its list has a chosen one."""
    has_one = np.zeros(owner.max(initial=0) + 1, np.bool_)
    has_one[owner[chosen]] = True
    return has_one[owner]
