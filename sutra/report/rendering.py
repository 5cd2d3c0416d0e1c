"""Figures as PNG and PDF. This is most of a report's time, so each core takes some."""

import io
import multiprocessing
import signal
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from sutra.cpus import available_cpus

_PAGE_DPI, _PRINT_DPI = 120, 200
_inherited: list[Figure] = []  # in a child process


class Rendering(NamedTuple):
    png: bytes
    pdf: bytes
    small: bytes  # a PNG for the page
    width: int  # of that, in pixels


def _inherit(figures: list[Figure]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its children
    _inherited.extend(figures)


def _rendering(number: int) -> Rendering:
    figure = _inherited[number]
    figure.set_dpi(_PRINT_DPI)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine(None)  # the PDF keeps this layout
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    png, pdf, small = io.BytesIO(), io.BytesIO(), io.BytesIO()
    image.save(png, "png", dpi=(_PRINT_DPI, _PRINT_DPI))
    figure.savefig(pdf, format="pdf", dpi=_PRINT_DPI)
    width, height = (round(side * _PAGE_DPI / _PRINT_DPI) for side in image.size)
    image = image.resize((width, height), Image.Resampling.HAMMING)
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png")  # keeps the page small
    return Rendering(png.getvalue(), pdf.getvalue(), small.getvalue(), width)


def renderings(figures: list[Figure]) -> list[Rendering]:
    """Forked children have matplotlib, its settings and the figures without any loading."""
    count = max(1, min(available_cpus(), len(figures)))
    with multiprocessing.get_context("fork").Pool(count, _inherit, (figures,)) as pool:
        return pool.map(_rendering, range(len(figures)), chunksize=1)
