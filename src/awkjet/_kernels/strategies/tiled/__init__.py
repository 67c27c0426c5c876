"""The tiled strategy: a lazy nearest-neighbour graph on cells that follow the density."""

from awkjet._kernels.strategies.tiled.finder import Tiled

__all__ = ["Tiled"]
