import awkward as ak
import pytest
import vector
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support.devices import emulated, gpu  # noqa: F401 (fixtures)

# Seeded, and without deadlines: the first example waits for the compiler.
settings.register_profile(
    "default",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("default"), derandomize=False, max_examples=2000
)
settings.load_profile("default")


@pytest.fixture
def pylhe():
    """Importing it registers vector's methods globally, which other tests must not lean on."""
    before = dict(ak.behavior), vector._awkward_registered
    yield pytest.importorskip("pylhe")
    ak.behavior.clear()
    ak.behavior.update(before[0])
    vector._awkward_registered = before[1]
