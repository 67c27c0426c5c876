"""Pictures, drawn with matplotlib. Each function takes ``ax`` and returns it."""

from awkjet.io.extras import require

require("matplotlib", "plot", "pictures")

from awkjet.plot.event import event_display
from awkjet.plot.lund import lund_plane
from awkjet.plot.tree import clustering_tree

__all__ = ["clustering_tree", "event_display", "lund_plane"]
