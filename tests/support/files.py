"""Small input files, and running the command line on them."""

import awkward as ak
import uproot

from awkjet.cli import main

from .events import rows, stored

# Two close particles and a distant one; an empty event; a lone particle.
PARTICLES = ak.zip(
    {
        "pt": [[10.0, 30.0, 25.0], [], [5.0]],
        "eta": [[0.5, -1.0, 0.6], [], [2.0]],
        "phi": [[1.0, -2.0, 1.1], [], [3.0]],
        "mass": [[0.1, 4.0, 0.5], [], [1.0]],
    }
)
CONSTITUENTS = [[[0, 2], [1]], [], [[0]]]


def prefixed(prefix, particles=PARTICLES):
    return {prefix + name: particles[name] for name in particles.fields}


def write_root(path, baskets=1, **trees):
    with uproot.recreate(path) as file:
        for name, branches in trees.items():
            arrays = {key: ak.Array(values) for key, values in branches.items()}
            tree = file.mktree(name, {key: a.type.content for key, a in arrays.items()})
            entries = max(map(len, arrays.values()))
            step = max(-(-entries // baskets), 1)
            for start in range(0, entries, step):
                tree.extend({key: a[start : start + step] for key, a in arrays.items()})
    return path


def in_baskets(path, sample="dijet"):
    """A sample that can be read in up to six chunks."""
    return write_root(path, 6, Events=prefixed("Particle_", stored(sample)))


def hepmc(*units):
    """An event in each unit: a decaying Z, a photon, a neutrino and a pion."""
    lines = ["HepMC::Version 3.02.06", "HepMC::Asciiv3-START_EVENT_LISTING", "W Weight"]
    for number, unit in enumerate(units):
        k = {"GEV": 1, "MEV": 1000}[unit]
        lines += [
            f"E {number + 7} 1 4",
            f"U {unit} MM",
            "W 2.5",
            f"P 1 0 23 {3 * k} {4 * k} 0 {17 * k} 0 2",
            f"P 2 1 22 {8 * k} 0 0 {8 * k} 0 1",
            f"P 3 1 -14 0 {4 * k} 0 {4 * k} 0 1",
            f"P 4 1 211 {-5 * k} 0 0 {5 * k} 0 1",
        ]
    return "\n".join([*lines, "HepMC::Asciiv3-END_EVENT_LISTING", ""])


def les_houches(particles, header=""):
    """With two beams, a resonance and a neutrino in each event, and three weights."""
    lines = [
        '<LesHouchesEvents version="3.0">',
        f"<header>{header}<initrwgt><weightgroup name='scale'>",
        "<weight id='up'>muR=2</weight><weight id='down'>muR=0.5</weight>",
        "</weightgroup></initrwgt></header>",
        "<init>\n2212 2212 6800 6800 0 0 0 0 3 1\n1 0 1 1\n</init>",
    ]
    for number, event in enumerate(particles):
        others = [
            (21, -1, 0, 0, 9, 9),
            (21, -1, 0, 0, -9, 9),
            (23, 2, 1, 2, 3, 99),
            (12, 1, 30, 0, 0, 30),
        ]
        everything = others + [(211, 1, *row) for row in rows(event).tolist()]
        lines += ["<event>", f" {len(everything)} 1 {number + 0.5} 91.2 0.0078 0.118"]
        lines += [
            f" {code} {status} 1 2 0 0 {' '.join(f'{x:.17e}' for x in p)} 0 0 9"
            for code, status, *p in everything
        ]
        lines += [
            f"<rwgt><wgt id='down'>-1</wgt><wgt id='up'>{number}</wgt></rwgt>",
            "</event>",
        ]
    return "\n".join([*lines, "</LesHouchesEvents>", ""])


def cluster(inputs, output, *options):
    names = map(str, inputs if isinstance(inputs, list) else [inputs])
    return main(["cluster", *names, "-o", str(output), *options])


def refused(folder, capture, *arguments):
    """Run a command that must fail and leave the folder as it was. Return its message."""

    def files():
        return {p: p.is_file() and p.read_bytes() for p in folder.rglob("*")}

    before = files()
    capture.readouterr()
    assert cluster(*arguments) == 1
    assert files() == before
    (message,) = capture.readouterr().err.splitlines()
    return message
