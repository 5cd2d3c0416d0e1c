"""Numbers out of other programs' SLHA files, as those are really written.

The formats are those of hep-ph/0311123 (SLHA), arXiv:1008.0762 (FLHA) and arXiv:1405.1617
(XSECTION).
"""

import math
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from sutra.errors import InputError, shortened
from sutra.models.outside.failures import Unusable
from sutra.models.outside.slha_text import NUMBER, Section, is_integer, number, sections_of

VALUE, ANY = "*", "_"  # among an entry's indices: where its value stands, and any number
_DECAYS = ("DECAY", "DECAY1L")
_OPTIONS = {"XSECTION": ("SQRT_S", "QCD_ORDER"), "DECAY": (), "DECAY1L": ()}  # a block has Q
_SAME_SCALE = 0.01
_ROUNDING = 1e-16  # SDECAY gives a closed channel a ratio such as -4e-23
_SCALARS = {25, 35, 36, 37, 45, 46} | {
    chirality + flavour
    for chirality in (1000000, 2000000)
    for flavour in (*range(1, 7), *range(11, 17))
}
# The sign of these masses is a phase that a program has moved out of its mixing matrix.
_FERMIONS = {*range(1, 19), *range(1000021, 1000026), 1000035, 1000037, 1000039, 1000045}


class Entry(NamedTuple):
    """`MASS 25`, `HMIX 1 Q=1000`, `DECAY 25 5 -5`, `XSECTION 1000021 1000021 sqrt_s=13000`."""

    block: str
    indices: tuple[float | str, ...]
    options: tuple[tuple[str, float], ...] = ()

    @classmethod
    def read(cls, text: str) -> Entry:
        spelt = re.sub(r"\s*=\s*", "=", text.upper())
        if not re.fullmatch(rf"\s*[A-Z]\w*(\s+({NUMBER}|[*_]|\w+={NUMBER}))*\s*", spelt):
            raise InputError(f"{shortened(text)} is no block with indices, as 'MASS 25' is")
        block, *words = spelt.split()
        indices = tuple(x if x in (VALUE, ANY) else number(x) for x in words if "=" not in x)
        options = {k: number(v) for k, _, v in (x.partition("=") for x in words if "=" in x)}
        for key in set(options) - set(known := _OPTIONS.get(block, ("Q",))):
            raise InputError(f"{block} takes {' and '.join(known) or 'no option'}, not {key}")
        if block in _OPTIONS and (not indices or {VALUE, ANY} & set(indices)):
            raise InputError(f"{block} needs the PDG codes of particles, as in '{block} 25'")
        if indices.count(VALUE) > 1:
            raise InputError(f"only one {VALUE} can mark the value")
        return cls(block, indices, tuple(options.items()))

    def __str__(self) -> str:
        indices = (x if isinstance(x, str) else f"{x:.15g}" for x in self.indices)
        return " ".join([self.block, *indices, *(f"{k}={v:g}" for k, v in self.options)])


def _finite(word: str, what: object) -> float:
    if not math.isfinite(value := number(word)):
        raise Unusable("unreadable", f"{what} is {shortened(word)}, not a number")
    return value


def _only(words: list[str], entry: Entry, remedy: str) -> float:
    if len(values := {_finite(word, entry) for word in words}) > 1:
        raise Unusable("unreadable", f"{entry} has {len(values)} values; {remedy}")
    return values.pop()


def _fit(words: list[str], indices: Iterable[float | str]) -> bool:
    return all(i in (VALUE, ANY) or number(x) == i for x, i in zip(words, indices, strict=False))


def _candidates(rows: list[list[str]], indices: tuple[float | str, ...]) -> list[str]:
    """The values of the rows that have these indices, wherever a row puts its value."""
    count = len(indices)
    if VALUE in indices:
        return [r[indices.index(VALUE)] for r in rows if len(r) == count and _fit(r, indices)]
    whole = [row for row in rows if len(row) == count + 1]
    return (
        [row[-1] for row in whole if _fit(row, indices)]
        # Elsewhere in a row, a value is known by its decimal point or exponent.
        or [
            row[i]
            for row in whole
            for i in range(count)
            if not is_integer(row[i]) and _fit(row[:i] + row[i + 1 :], indices)
        ]
        # FLHA puts more after the value, which an entry may leave out.
        or [
            r[count]
            for r in rows
            if len(r) > count and not is_integer(r[count]) and _fit(r, indices)
        ]
    )


def _is_near(scale: float | None, wanted: float) -> bool:
    return scale is not None and abs(scale - wanted) <= _SAME_SCALE * abs(wanted)


def _in_block(pieces: list[Section], entry: Entry) -> float | None:
    """At the scale that is asked for, or else the last. A later piece overrides an earlier one."""
    if (wanted := dict(entry.options).get("Q")) is not None:
        pieces = [piece for piece in pieces if _is_near(piece.scale, wanted)]
    for piece in reversed(pieces):
        if piece.scale == pieces[-1].scale and (found := _candidates(piece.rows, entry.indices)):
            return _only(
                found, entry, f"give all the numbers of its row, with {VALUE} for the value"
            )
    return None


def _in_decay(table: Section, entry: Entry) -> float:
    """A width, or a branching ratio. A channel that a sound table does not list has none."""
    width = _finite(table.head[0] if table.head else "", f"the width of {table.name}")
    if width < 0:
        raise Unusable("unreadable", f"{table.name} has a negative width, {width:g}")
    if not (products := sorted(map(float, entry.indices[1:]))):
        return width
    total = 0.0
    for ratio, *rest in table.rows:
        if len(rest) < 2 or not (is_integer(rest[0]) and is_integer(rest[1])):
            continue  # a program's chatter
        share, count = _finite(ratio, f"a branching ratio of {table.name}"), int(rest[0])
        if len(rest) <= count:
            raise Unusable(
                "unreadable", f"a row of {table.name} lacks some of its {count} particles"
            )
        if sorted(map(number, rest[1 : count + 1])) == products:
            if not -_ROUNDING <= share <= 1.001:
                raise Unusable("unreadable", f"{entry} is {share:g}, which is no branching ratio")
            total += max(share, 0.0)
    return total


class _Prediction(NamedTuple):
    """A row of an XSECTION."""

    qcd_order: float
    ew_order: float
    is_central: bool  # the factorisation and renormalisation scales are not varied
    value: str


def _in_cross_sections(sections: list[Section], entry: Entry) -> float | None:
    """In pb: of this final state, at the highest order that is given, and at the central scales."""
    options, found = dict(entry.options), []
    for section in sections:
        sqrt_s, *particles = map(number, section.head)
        is_wanted = _is_near(sqrt_s, options.get("SQRT_S", sqrt_s))
        if is_wanted and sorted(particles[3:]) == sorted(map(float, entry.indices)):
            rows = [
                _Prediction(number(qcd), number(ew), number(k_f) == number(k_r) == 1, value)
                for _, qcd, ew, k_f, k_r, _, value in (x[:7] for x in section.rows if len(x) >= 7)
            ]
            rows = [x for x in rows if x.qcd_order == options.get("QCD_ORDER", x.qcd_order)]
            rank = max(((x.is_central, x.qcd_order, x.ew_order) for x in rows), default=None)
            found += [x.value for x in rows if (x.is_central, x.qcd_order, x.ew_order) == rank]
    if not found:
        return None
    if (value := _only(found, entry, "choose one with sqrt_s= or qcd_order=")) < 0:
        raise Unusable("unreadable", f"{entry} is negative, {value:g}")
    return value


class Slha:
    """A program's output."""

    def __init__(self, text: str) -> None:
        self.sections = sections_of(text)
        self._named: dict[str, list[Section]] = {}
        for section in self.sections:
            self._named.setdefault(section.name, []).append(section)

    def reported_error(self) -> str:
        """Entry 4 of SPINFO, DCINFO or FCINFO, which some programs fill with only a comment."""
        lines = (
            line.replace("#", " ", 1).split()
            for name in ("SPINFO", "DCINFO", "FCINFO")
            for section in self._named.get(name, ())
            for line in section.body.splitlines()
            if line.lstrip().startswith("4")
        )
        return "; ".join(" ".join(x[1:]) or "no reason given" for x in lines if x[0] == "4")

    def _spin_states(self, code: float) -> float | None:
        """2S + 1, as far as it matters here: a new particle declares it in QNUMBERS."""
        if abs(code) in _SCALARS or abs(code) in _FERMIONS:
            return 1 if abs(code) in _SCALARS else 2
        blocks = [
            x for x in self._named.get("QNUMBERS", ()) if [code] == [*map(number, x.head[:1])]
        ]
        return _in_block(blocks, Entry("QNUMBERS", (2,)))

    @cached_property
    def _tachyon(self) -> str:
        for piece in self._named["MASS"]:
            for code, mass, *_ in (row for row in piece.rows if row[1:] and row[1][0] == "-"):
                if number(mass) < 0 and self._spin_states(number(code)) == 1:
                    return f"MASS {code} is {mass}"
        return ""

    def _mass(self, entry: Entry, value: float) -> float:
        """Programs mark a tachyon by a negative mass, and then no mass of theirs is sound."""
        if self._tachyon:
            raise Unusable("rejected", f"{self._tachyon}, which marks a tachyon")
        code = entry.indices[0] if entry.indices else ANY
        is_fermion = value < 0 and not isinstance(code, str) and self._spin_states(code) in (2, 4)
        return -value if is_fermion else value

    def __getitem__(self, entry: Entry) -> float:
        name = entry.block + (f" {entry.indices[0]:.0f}" if entry.block in _DECAYS else "")
        if not (sections := self._named.get(name)):
            block = "" if entry.block in _OPTIONS else "BLOCK "
            raise Unusable("no-output", f"the output has no {block}{name}")
        if entry.block in _DECAYS:
            return _in_decay(sections[-1], entry)
        value = (_in_cross_sections if name == "XSECTION" else _in_block)(sections, entry)
        if value is None:
            raise Unusable("no-output", f"the output has no {entry}")
        return self._mass(entry, value) if name == "MASS" else value


def read_entries(text: str, entries: Iterable[Entry]) -> list[float]:
    return list(map(Slha(text).__getitem__, entries))
