"""From the arrays that users pass to flat, checked columns."""
