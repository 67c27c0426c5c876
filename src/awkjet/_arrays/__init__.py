"""The one place that takes Awkward layouts apart and builds them again."""
