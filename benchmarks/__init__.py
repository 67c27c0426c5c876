"""awkjet's benchmarks. Run ``python -m benchmarks --help`` from the repository root."""

import sys
from pathlib import Path

# The FastJet harness, and the cases that the tests compare too, are in tests/support.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
