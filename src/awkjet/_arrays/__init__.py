"""The one place that takes Awkward layouts apart, in `inward`, and builds them, in `outward`."""
