"""Reading HepMC and Les Houches files, against a plain loop over their libraries."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import awkward as ak
import numpy as np
from support.events import rows
from support.files import les_houches

import awkjet

from . import report, samples
from .timing import best_seconds, timer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repeats", type=int, default=3)


def run(arguments: argparse.Namespace) -> bool:
    report.print_heading("Text formats")
    events = ak.to_packed(samples.repeated("dijet"))
    partons = ak.unflatten(ak.flatten(events)[:150_000], 5)
    table, agree = [], True
    with tempfile.TemporaryDirectory() as folder:
        for name, text, loop in (
            ("in.hepmc3", _hepmc(events), _with_pyhepmc),
            ("in.lhe", les_houches(partons), _with_pylhe),
        ):
            (path := Path(folder, name)).write_text(text)
            timers = {
                "loop": timer(loop, path),
                "ours": timer(awkjet.read, path, fields=()),
            }
            best, megabytes = best_seconds(timers, arguments.repeats), len(text) / 1e6
            agree &= np.array_equal(rows(awkjet.read(path)), ak.flatten(loop(path)))
            speeds = [f"{megabytes / seconds:.0f}" for seconds in best.values()]
            ratio = f"{best['loop'] / best['ours']:.2f}×"
            table.append([path.suffix, f"{megabytes:.0f}", *speeds, ratio])
    report.print_table(
        ["Format", "MB", "Loop, MB/s", "awkjet, MB/s", "Speed-up"], table
    )
    print(f"The particles {'agree' if agree else 'DIFFER'}.")
    return agree


def _hepmc(events: ak.Array) -> str:
    lines = ["HepMC::Version 3.02.06", "HepMC::Asciiv3-START_EVENT_LISTING"]
    for number, event in enumerate(events):
        lines += [
            f"E {number} 1 {len(event) + 1}",
            "U GEV MM",
            "P 1 0 2212 0 0 1 1 0 4",
        ]
        lines += [
            f"P {place} 1 211 {' '.join(f'{x:.16e}' for x in row)} 0 1"
            for place, row in enumerate(rows(event).tolist(), 2)
        ]
    return "\n".join([*lines, "HepMC::Asciiv3-END_EVENT_LISTING", ""])


def _with_pyhepmc(path: Path) -> ak.Array:
    import pyhepmc  # noqa: PLC0415

    found = []
    with pyhepmc.open(path) as file:
        for event in file:
            p = event.numpy.particles
            is_visible = (p.status == 1) & ~np.isin(abs(p.pid), (12, 14, 16))
            found.append(np.column_stack([p.px, p.py, p.pz, p.e])[is_visible])
    return ak.unflatten(np.concatenate(found), list(map(len, found)))


def _with_pylhe(path: Path) -> ak.Array:
    import pylhe  # noqa: PLC0415

    found, counts = [], []
    for event in pylhe.LHEFile.fromfile(path, with_attributes=False).events:
        visible = [
            p
            for p in event.particles
            if p.status == 1 and abs(p.id) not in (12, 14, 16)
        ]
        found += [(p.px, p.py, p.pz, p.e) for p in visible]
        counts.append(len(visible))
    return ak.unflatten(np.array(found), counts)
