"""Jet substructure. To these kernels, the particles of one jet are an event."""
