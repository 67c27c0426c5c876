"""Reading particles from files and writing jets to them."""

from awkjet.io.reading import iterate, read
from awkjet.io.writing import write

__all__ = ["iterate", "read", "write"]
