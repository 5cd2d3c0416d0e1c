"""Inflaton potentials that fit the data."""

from sutra.studies.inflate.study import Inflate

__all__ = ["Inflate"]
