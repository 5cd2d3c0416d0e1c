"""What may stand at the top of a config."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from sutra.config.schema import Settings, Whole
from sutra.errors import InputError, unknown

COMMANDS = ("discriminate", "scan", "inflate", "fit")


class TopLevel(Settings):
    """The keys above the first table."""

    seed: Annotated[Whole, Field(ge=0, lt=2**63)] | None = None
    """Fixes all random numbers. Left out, one is drawn and recorded."""


KEYS = (*TopLevel.model_fields, *COMMANDS, "search", "models")


def check_top_level(tables: Mapping[str, Any]) -> TopLevel:
    for key in tables:
        if key not in KEYS:
            raise InputError(unknown("key", key, KEYS), key)
    return TopLevel.read({key: tables[key] for key in TopLevel.model_fields if key in tables})
