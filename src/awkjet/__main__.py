"""``python -m awkjet``: the same as the ``awkjet`` command."""

import sys

from awkjet.cli import command

if __name__ == "__main__":
    sys.exit(command())
