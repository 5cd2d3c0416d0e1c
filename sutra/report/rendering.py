"""Figures as PNG and PDF."""

import io
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_PAGE_DPI, _PRINT_DPI = 120, 200


class Rendering(NamedTuple):
    png: bytes
    pdf: bytes
    small: bytes  # a PNG for the page
    width: int  # of that, in pixels


def rendering(figure: Figure) -> Rendering:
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
