"""Optional dependencies."""

import importlib
from typing import Any


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        msg = f"{purpose} need {module}: pip install 'awkjet[{extra}]'"
        raise ImportError(msg) from error
