"""The closest approach of two models' footprints (hep-ph/0406277)."""

from sutra.studies.discriminate.study import Discriminate

__all__ = ["Discriminate"]
