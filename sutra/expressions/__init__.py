"""The expression language of constraints, importances, soft terms and potentials."""

from sutra.expressions.expression import Expression

__all__ = ["Expression"]
