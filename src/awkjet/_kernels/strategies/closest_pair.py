"""Cambridge/Aachen through a dynamic closest pair: with f = 1, distances are just ΔR²."""

from __future__ import annotations

from awkjet._kernels.compiler import Scratch, inline, new, outline
from awkjet._kernels.geometry.z_orders import END, N_ORDERS, ZOrders, new_z_orders
from awkjet._kernels.measures import Measure
from awkjet._kernels.strategies import UNKNOWN, Strategy
from awkjet._kernels.strategies.planar import PlanarFinder

# No more points than this fit in a cell of side 6δ unless two are closer than δ.
_FULL_CELL = 56


class ClosestPairFinder(PlanarFinder):
    orders: ZOrders

    @inline
    def clear_sites(self, n_sites: int) -> None:
        self.orders.clear()

    @inline
    def add_site(self, site: int, y: float, phi: float) -> None:
        self.orders.insert(site, y, phi)

    @inline
    def remove_site(self, site: int) -> None:
        self.orders.remove(site)

    @outline
    def look_around(self, measure: Measure, site: int) -> None:
        # A pair is found by its later member, so no reverse query is needed.
        self.is_new = False
        for order in range(N_ORDERS):
            self._follow(measure, site, order, True)
            self._follow(measure, site, order, False)

    @outline
    def _follow(self, measure: Measure, site: int, order: int, forward: bool) -> None:
        other, n_seen = self.orders.step(site, order, forward), 0
        while other != END:
            bound = self.orders.least_distance(site, other, order) ** 2
            if bound >= self.nearest_key:
                return
            if n_seen >= _FULL_CELL and bound > self.level:
                # The closest pair is elsewhere, so a lower bound will do for now.
                self.nearest_key, self.nearest = bound, UNKNOWN
                return
            self.consider(measure, site >> 1, other >> 1)
            other, n_seen = self.orders.step(other, order, forward), n_seen + 1


class ClosestPair(Strategy):
    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> ClosestPairFinder:
        finder = new(scratch, ClosestPairFinder)
        finder.reserve(scratch, measure, capacity)
        finder.orders = new_z_orders(scratch, 2 * capacity)
        return finder
