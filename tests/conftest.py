import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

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
