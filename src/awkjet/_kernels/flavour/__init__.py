"""Jets' flavours. Each algorithm's module states its rules.

An object's flavour has a number for each species that was asked for: quarks less antiquarks,
or that modulo 2. It is *flavoured* if any is not zero. Two flavours are *opposite* if a species
has opposite signs in them (modulo 2: is in both), and *cancel* if nothing is left of their sum.
"""
