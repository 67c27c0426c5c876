"""Reading particles from files and writing jets to them."""

from awkjet.io.reading import iterate, read

__all__ = ["iterate", "read"]
