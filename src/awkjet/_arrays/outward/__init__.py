"""From flat columns to the arrays that users get."""
