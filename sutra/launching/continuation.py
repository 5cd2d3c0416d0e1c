"""Going on from runs that exist: whether a config is the same, and raising its budget."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sutra.config.document import Table
from sutra.errors import InputError, shortened
from sutra.runs.manifest import FORMAT, plain
from sutra.runs.record import Record
from sutra.runs.store import Store
from sutra.runs.tally import added
from sutra.studies.exploration import rewind

BUDGETS = {
    *(("search", key) for key in ("max_evaluations", "iterations", "generations", "runs")),
    *(
        ("fit", key)
        for key in ("interval_evaluations", "posterior_evaluations", "effective_samples")
    ),
}
_COSMETIC = ("description", "units", "labels")
# Their order decides the axes, which constraint is named as violated, and what runs when.
_ORDERED = ("parameters", "constraints", "steps")

type Difference = tuple[tuple[str, ...], Any, Any]


def _differences(old: Any, new: Any, key: tuple[str, ...] = ()) -> Iterator[Difference]:
    if len(key) == 3 and key[0] == "models" and key[2] in _COSMETIC:
        return
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if old != new:
            yield key, old, new
        return
    for name in old | new:
        yield from _differences(old.get(name), new.get(name), (*key, name))
    if key and key[-1] in _ORDERED and set(old) == set(new) and list(old) != list(new):
        yield key, list(old), list(new)


def _portable(value: Any, inputs: Table) -> Any:
    """With files known by their names alone, as their contents are compared apart."""
    if isinstance(value, dict):
        return {key: _portable(item, inputs) for key, item in value.items()}
    if isinstance(value, list):
        return [_portable(item, inputs) for item in value]
    for path in inputs if isinstance(value, str) else ():
        value = value.replace(path, Path(path).name)
    return value


def changes(record: Record, config: Table, inputs: Table) -> list[Difference]:
    """What affects results and differs from the run's own; `inputs` are checksums by path."""
    own = record.manifest.get("inputs", {})
    found = list(_differences(_portable(record.config, own), _portable(plain(config), inputs)))
    edited = [path for path, digest in inputs.items() if digest not in own.values()]
    return found or [((path,), "contents", None) for path in edited]


def described(difference: Difference) -> str:
    key, old, new = difference
    if (old, new) == ("contents", None):
        return f"the file {key[0]} has changed"
    was, now = ("not set" if value is None else shortened(value) for value in (old, new))
    return f"{'.'.join(key)} was {was}, and is now {now}"


def raises_budget(record: Record, config: Table, inputs: Table) -> bool:
    """Any other change to a run is refused."""
    found = changes(record, config, inputs)
    for difference in found:
        key, old, new = difference
        is_budget = key in BUDGETS
        if not is_budget or (old and new and new < old):
            rule = "a budget can only be raised" if is_budget else "only the budget may change"
            raise InputError(
                f"cannot resume: {described(difference)}; {rule}", source=str(record.directory)
            )
    return bool(found)


def check_can_go_on(record: Record) -> None:
    """Old and new points in one table would be the numbers of neither release."""
    if record.manifest["format"] < FORMAT:
        cause = (
            f"it was begun by an earlier sutra (format {record.manifest['format']}), whose "
            "searches and physics give other numbers. Go on with that release, or start a new "
            "run; this one still opens and reports"
        )
        raise InputError(f"cannot go on with this run: {cause}", source=str(record.directory))


def take_first_stage(store: Store, record: Record) -> None:
    """Add what the first stage of a complete run or shard gave."""
    first = record.manifest["first_stage"]
    for table, columns in first["tables"].items():
        for piece in record.pieces(table, columns):
            store.append({table: piece})
    store.adopt_units(record.directory)
    store.checkpoint.evaluations += first["evaluations"]
    store.checkpoint.tally = added(store.checkpoint.tally, first.get("tally", {}))


def reopen(store: Store) -> None:
    """Go back to the first stage, whose units go on from their last states."""
    checkpoint = store.checkpoint
    if first := checkpoint.first_stage:
        checkpoint.parts = {
            k: count for k, count in checkpoint.parts.items() if k in first["tables"]
        }
        checkpoint.evaluations, checkpoint.tally = first["evaluations"], first.get("tally", {})
    rewind(store)
    checkpoint.states, checkpoint.journal, checkpoint.first_stage = {}, [], {}
