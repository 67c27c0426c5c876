"""Pictures, drawn with matplotlib. Each function takes ``ax`` and returns it."""

try:
    import matplotlib  # noqa: F401, ICN001
except ModuleNotFoundError as error:
    msg = "awkjet.plot needs matplotlib: pip install 'awkjet[plot]'"
    raise ModuleNotFoundError(msg, name=error.name) from error

from awkjet.plot.event import event_display
from awkjet.plot.lund import lund_plane
from awkjet.plot.tree import clustering_tree

__all__ = ["clustering_tree", "event_display", "lund_plane"]
