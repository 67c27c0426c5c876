"""Jet areas and ghost association.

Jets always come from the history of the real particles alone. Each method here only finds
a *host* for every ghost or patch of area: the node of that history which it joins.
"""
