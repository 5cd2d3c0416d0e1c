"""Searches of the parameter spaces of particle physics and cosmology models."""

__version__ = "0.1.0"
