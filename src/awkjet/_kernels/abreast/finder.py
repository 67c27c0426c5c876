"""The lazy nearest-neighbour graph of `strategies/tiled/finder.py`, for a list in each lane.

Slot ``WIDTH * row + lane`` holds a particle's point, its key, and a *link* that packs its node
and slot with its partner's. The key of an empty slot is NaN, which no scan takes. In each pass
a lane merges its top particle, sends it to the beam, or, if its partner has gone, only searches
again. Scans of the rows then find that particle's partner and the next top.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.abreast.histories import LaneHistories
from awkjet._kernels.compiler import (
    Floats,
    Ints,
    Scratch,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    FloatVec,
    IntVec,
    MaskVec,
    Vec,
    all_of,
    count_from,
    is_nan,
    largest,
    load,
    select,
    splat,
    store,
)
from awkjet._kernels.history import BEAM
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.strategies import Finder
from awkjet._kernels.strategies.nearest import Nearest, improved

# Half a link is a *tag*: a node above its slot. The partner's is the upper half.
_SLOT_BITS, _TAG_BITS = 12, 32
_SLOT, _TAG = 2**_SLOT_BITS - 1, 2**_TAG_BITS - 1
MOST_ROWS = 2**_SLOT_BITS // WIDTH
MOST_INPUTS = 2 ** (_TAG_BITS - _SLOT_BITS - 2)  # so that every node fits a signed tag
_NO_NODE = -1 << _SLOT_BITS  # as a partner, the beam
_FEWEST_TO_CLOSE_UP = 32  # rows


@inline
def _link(own: Vec, partner: Vec) -> Vec:
    """From the links, or just the tags, of the two."""
    return (partner << _TAG_BITS) | (own & _TAG)


class LaneFinder(Finder):
    events: LaneHistories
    points: Points
    keys: Floats
    links: Ints
    moved_to: Ints  # for each slot, while closing up
    end: int  # of the slots in use
    n_live: IntVec
    is_done: MaskVec
    top_key: FloatVec
    top_link: IntVec
    # The particle that is to search next, and whether there is any.
    tag: IntVec
    u: FloatVec
    v: FloatVec
    w: FloatVec
    f: FloatVec
    merges: MaskVec
    stays: MaskVec

    @inline
    def clear(self) -> None:
        empty = Point(splat(math.nan), splat(0.0), splat(0.0), splat(1.0))
        for at in range(0, self.end, WIDTH):
            self.points.store_from(at, empty)

    @inline
    def take_up(self, slot: Vec, node: int, point: Point, uses_w: bool) -> None:
        """An input of each list. Unless some had zero vectors, they are all in one row."""
        link = (node << _SLOT_BITS) | slot
        if all_of(slot == count_from(node * WIDTH)):
            self.points.store_from(node * WIDTH, point)
            store(self.links, node * WIDTH, link)
        else:
            self._put(slot, point, uses_w)
            self.links[slot] = link

    @outline
    def find_first_keys(self, measure: Measure) -> None:
        """Each pair is left to its member with the smaller f, as in `tiled/search.py`."""
        points, keys, links = self.points, self.keys, self.links
        for at in range(0, self.end, WIDTH):
            point, tag = points.load_from(at), load(links, at)
            beam = select(is_nan(point.u), math.nan, measure.beam_distance(point))
            nearest = Nearest(beam, count_from(_NO_NODE + at))
            if measure.power == 0.0:
                for other in range(0, at, WIDTH):
                    distance = measure.distance(point, points.load_from(other))
                    nearest = improved(nearest, distance, load(links, other))
            else:
                for other in range(0, at, WIDTH):
                    theirs, link = points.load_from(other), load(links, other)
                    distance, is_ours = (
                        measure.distance(point, theirs),
                        point.f <= theirs.f,
                    )
                    nearest = improved(
                        nearest, select(is_ours, distance, math.inf), link
                    )
                    known = Nearest(load(keys, other), link)
                    known = improved(
                        known, select(is_ours, math.inf, distance), _link(link, tag)
                    )
                    store(keys, other, known.key)
                    store(links, other, known.partner)
            store(keys, at, nearest.key)
            store(links, at, _link(tag, nearest.partner))
        self._find_top()

    @inline
    def _find_top(self) -> None:
        top = Nearest(splat(math.inf), splat(0))
        for at in range(0, self.end, WIDTH):
            top = improved(top, load(self.keys, at), load(self.links, at))
        self.top_key, self.top_link = top

    @inline
    def pop(self, measure: Measure) -> tuple[Vec, Vec, Vec]:
        """As `Finder.pop`, with BEAM also where a particle only searches again."""
        tag, mate = self.top_link & _TAG, self.top_link >> _TAG_BITS
        slot, to_beam = tag & _SLOT, mate < 0
        merges = ~to_beam & (self.links[mate & _SLOT] & _TAG == mate)
        # A list's last particle stays, so that its lane repeats that step until all are done.
        self.is_done = to_beam & (self.n_live == 1)
        leaves = to_beam & ~self.is_done
        self.events.advance = advance = select(merges | leaves, 1, 0)
        self.n_live -= advance
        self.tag, self.merges, self.stays = tag, merges, ~leaves
        self.u, self.v, self.f = (
            self.points.u[slot],
            self.points.v[slot],
            self.points.f[slot],
        )
        if measure.USES_W:
            self.w = self.points.w[slot]
        freed = select(merges, mate & _SLOT, slot)
        self.keys[slot] = self.keys[freed] = math.nan
        self.links[freed] = _NO_NODE
        return tag >> _SLOT_BITS, select(merges, mate >> _SLOT_BITS, BEAM), self.top_key

    @inline
    def insert(self, measure: Measure, node: Vec, point: Point) -> None:
        merges = self.merges
        self.tag = select(merges, (node << _SLOT_BITS) | (self.tag & _SLOT), self.tag)
        self.u, self.v = (
            select(merges, point.u, self.u),
            select(merges, point.v, self.v),
        )
        self.w, self.f = (
            select(merges, point.w, self.w),
            select(merges, point.f, self.f),
        )

    @inline
    def settle(self, measure: Measure) -> None:
        """End a pass: the particles that stay search, and go back into their slots."""
        points, keys, links = self.points, self.keys, self.links
        point, slot = Point(self.u, self.v, self.w, self.f), self.tag & _SLOT
        nearest = Nearest(measure.beam_distance(point), _NO_NODE | slot)
        self._find_top()  # which need not wait for the merged point
        for at in range(0, self.end, WIDTH):
            key, link = load(keys, at), load(links, at)
            distance = measure.distance(point, points.load_from(at))
            # A pair is already covered if the other particle's key is no larger.
            nearest = improved(
                nearest, select(distance < key, distance, math.inf), link
            )
        key = select(self.stays, nearest.key, math.nan)
        link = select(self.stays, _link(self.tag, nearest.partner), _NO_NODE)
        self.top_key, self.top_link = improved(
            Nearest(self.top_key, self.top_link), key, link
        )
        keys[slot], links[slot] = key, link
        self._put(slot, point, measure.USES_W)

    @inline
    def _put(self, slot: Vec, point: Point, uses_w: bool) -> None:
        self.points.u[slot], self.points.v[slot], self.points.f[slot] = (
            point.u,
            point.v,
            point.f,
        )
        if uses_w:
            self.points.w[slot] = point.w

    @inline
    def is_sparse(self) -> bool:
        n_rows = self.end // WIDTH
        return n_rows >= _FEWEST_TO_CLOSE_UP and 8 * largest(self.n_live) <= 5 * n_rows

    @outline
    def close_up(self, measure: Measure) -> None:
        """Move each lane's particles to its first rows.

        They keep their order, and the top stays the top. So ties fall as they would have,
        although it is the other lanes that decide when this happens.
        """
        points, keys, links, moved_to = (
            self.points,
            self.keys,
            self.links,
            self.moved_to,
        )
        free = count_from(0)
        for at in range(0, self.end, WIDTH):
            store(moved_to, at, free)
            free += select(is_nan(load(keys, at)), 0, WIDTH)
        self.top_link = self._moved(self.top_link)
        for at in range(0, self.end, WIDTH):
            key, link = load(keys, at), self._moved(load(links, at))
            slot = load(moved_to, at)
            self._put(slot, points.load_from(at), measure.USES_W)
            keys[slot], links[slot] = key, link
        for at in range(0, self.end, WIDTH):
            is_used = count_from(at) < free
            store(keys, at, select(is_used, load(keys, at), math.nan))
            store(links, at, select(is_used, load(links, at), _NO_NODE))
        self.end = WIDTH * largest(self.n_live)

    @inline
    def _moved(self, link: Vec) -> Vec:
        """A partner that has gone gets some other slot, where its node is not found either."""
        own, partner = (
            self.moved_to[link & _SLOT],
            self.moved_to[(link >> _TAG_BITS) & _SLOT],
        )
        return link & ~(_SLOT | _SLOT << _TAG_BITS) | own | partner << _TAG_BITS


@outline
def new_lane_finder(
    scratch: Scratch, events: LaneHistories, uses_w: bool
) -> LaneFinder:
    finder, n_slots = new(scratch, LaneFinder), WIDTH * MOST_ROWS
    finder.events, finder.points = events, new_points(scratch, n_slots, uses_w)
    finder.keys = take(scratch, n_slots, np.float64)
    finder.links = take(scratch, n_slots, np.int64)
    finder.moved_to = take(scratch, n_slots, np.int64)
    return finder
