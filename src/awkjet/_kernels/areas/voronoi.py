"""Voronoi areas: each particle's cell on the cylinder, cut to a disc around it.

A cell's sides bisect the Delaunay edges of its particle. Seen from the particle, the part
of a side that is inside the disc spans a triangle, and the disc fills all other directions.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.areas.nodes import FARTHEST, Places, new_places
from awkjet._kernels.areas.sums import NodeAreas
from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    load,
    maximum,
    minimum,
    select,
    splat,
    sqrt,
    total,
)
from awkjet._kernels.elementary import PI, TWO_PI, atan2
from awkjet._kernels.geometry.delaunay import Triangulation, new_triangulation
from awkjet._kernels.geometry.mesh import NONE
from awkjet._kernels.geometry.predicates import SITE_UNIT, Site
from awkjet._kernels.geometry.shuffling import order_for_insertion
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import is_zero, with_pt
from awkjet._kernels.sorting import Sorter, new_sorter

_COPIES = 3  # a particle and its images a turn to either side
_TINY = 1e-300


class Diagram(Struct):
    radius: float
    triangulation: Triangulation
    sorter: Sorter
    # The points to insert. An image has no node.
    y: Floats
    phi: Floats
    node: Indices
    order: Indices
    n_points: int
    vertex: Indices  # of each point; NONE if an earlier one is at the same place
    # One vertex's neighbours in turn, with the first two repeated at the end.
    ring_y: Floats
    ring_phi: Floats

    @outline
    def build(self, scratch: Scratch, event: EventHistory, places: Places) -> None:
        self.n_points = 0
        for node in range(event.n_inputs):
            y, phi = places.y[node], places.phi[node]
            if abs(y) < 2 * FARTHEST and not is_zero(event.momentum(node)):
                self._add(y, phi, node)
                if phi < 2 * self.radius - PI:
                    self._add(y, phi + TWO_PI, NONE)
                if phi > PI - 2 * self.radius:
                    self._add(y, phi - TWO_PI, NONE)
        order, recent = self.order[0 : self.n_points], NONE
        order_for_insertion(self.sorter, self.y, self.phi, order)
        self.triangulation.clear(self.n_points)
        for k in range(len(order)):
            scratch.check_stop()
            point = order[k]
            recent, is_new = self.triangulation.insert(
                self.y[point], self.phi[point], recent
            )
            self.vertex[point] = recent if is_new else NONE

    @inline
    def _add(self, y: float, phi: float, node: int) -> None:
        point = self.n_points
        self.y[point], self.phi[point] = y, phi
        self.node[point], self.order[point] = node, point
        self.n_points = point + 1

    @outline
    def area_of(self, vertex: int) -> float:
        n_sides, centre = self._fill_ring(vertex), self._place(vertex)
        triangles, angles = splat(0.0), splat(0.0)
        for k in range(0, n_sides, WIDTH):
            before, neighbour, after = (
                self._ring(k),
                self._ring(k + 1),
                self._ring(k + 2),
            )
            dy, dphi = neighbour.x - centre.x, neighbour.y - centre.y
            height = 0.5 * sqrt(dy * dy + dphi * dphi)
            cuts = (height < self.radius) & (count_from(k) < n_sides)
            half_chord = sqrt((self.radius - height) * (self.radius + height))
            start = -_side_end(centre, neighbour, before, height, half_chord, -1.0)
            stop = _side_end(centre, neighbour, after, height, half_chord, 1.0)
            doubled = height * (stop - start)
            angle = atan2(doubled, height * height + start * stop)
            triangles += select(cuts, doubled, 0.0)
            angles += select(cuts, angle, 0.0)
        open_angle = max(TWO_PI - total(angles), 0.0)
        return 0.5 * (total(triangles) + self.radius * self.radius * open_angle)

    @inline
    def _fill_ring(self, vertex: int) -> int:
        mesh, n = self.triangulation.mesh, 0
        edge = first = mesh.leaving[vertex]
        while n == 0 or edge != first:
            self.ring_y[n], self.ring_phi[n] = self._place(mesh.target(edge))
            edge, n = mesh.turn(edge), n + 1
        for k in range(2):
            self.ring_y[n + k], self.ring_phi[n + k] = self.ring_y[k], self.ring_phi[k]
        return n

    @inline
    def _place(self, vertex: int) -> Site:
        site = self.triangulation.site(vertex)
        return Site(site.x / SITE_UNIT, site.y / SITE_UNIT)

    @inline
    def _ring(self, start: int) -> Site:
        return Site(load(self.ring_y, start), load(self.ring_phi, start))


@inline
def _side_end(
    centre: Site,
    neighbour: Site,
    other: Site,
    height: Vec,
    half_chord: Vec,
    turn: float,
) -> Vec:
    """How far a neighbour's side runs from its foot until the other's side, or the disc.

    ``turn`` is 1 if the other comes next anticlockwise, and -1 if it comes before.
    """
    gap_y, gap_phi = other.x - neighbour.x, other.y - neighbour.y
    along = (other.x - centre.x) * gap_y + (other.y - centre.y) * gap_phi
    across = (neighbour.x - centre.x) * gap_phi - (neighbour.y - centre.y) * gap_y
    end = height * along / maximum(turn * across, _TINY)
    return maximum(minimum(end, half_chord), -half_chord)


@outline
def _new_diagram(scratch: Scratch, n_particles: int, radius: float) -> Diagram:
    diagram, n_points = new(scratch, Diagram), _COPIES * n_particles
    diagram.radius = radius
    diagram.triangulation = new_triangulation(scratch, n_points)
    diagram.sorter = new_sorter(scratch, n_points)
    diagram.y = take(scratch, n_points, np.float64)
    diagram.phi = take(scratch, n_points, np.float64)
    diagram.node = take(scratch, n_points, np.int32)
    diagram.order = take(scratch, n_points, np.int32)
    diagram.vertex = take(scratch, n_points, np.int32)
    diagram.ring_y = take(scratch, n_points + 2 * WIDTH, np.float64)
    diagram.ring_phi = take(scratch, n_points + 2 * WIDTH, np.float64)
    return diagram


@kernel
def add_cells(
    scratch: Scratch, history: History, radius: float, areas: NodeAreas
) -> None:
    event = new(scratch, EventHistory)
    places = new_places(scratch, longest_list(history.offsets))
    diagram = _new_diagram(scratch, longest_list(history.offsets), radius)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        places.locate(event, event.n_inputs)
        diagram.build(scratch, event, places)
        for k in range(diagram.n_points):
            point = diagram.order[k]
            node, vertex = diagram.node[point], diagram.vertex[point]
            if node != NONE and vertex != NONE:
                area = diagram.area_of(vertex)
                areas.add(number, node, area, with_pt(event.momentum(node), area))
