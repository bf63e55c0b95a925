"""One look for every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager, rcsetup
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image

from phytospec.output import replacing

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
BLUE, ORANGE, GREEN, PINK, YELLOW, SKY, BLACK, GREY = COLOURS
MARKERS = "os^Dv<>P"
_DPI = 200
_MOST_VECTOR_POINTS = 10_000

_WIDE_COVERAGE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "Arial Unicode MS",
)


@cache
def _font_families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _WIDE_COVERAGE_FONTS if name in installed)]


@cache
def _drawable_codes() -> frozenset[int]:
    fonts = (font_manager.get_font(font_manager.findfont(name)) for name in _font_families())
    return frozenset({ord("\n")}.union(*(font.get_charmap() for font in fonts)))


def drawable(text: object) -> str:
    """Spell as code points the characters that no installed font has, so names stay distinct."""
    codes = _drawable_codes()
    return "".join(c if ord(c) in codes else f"[U+{ord(c):04X}]" for c in str(text))


def short_label(text: object) -> str:
    """A name that fits beside a tick or a point."""
    name = str(text)
    return drawable(name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}")


def _lay_out(made: Figure) -> None:
    """Settle the layout now, or else savefig would first draw the whole figure to do so."""
    if engine := made.get_layout_engine():
        FigureCanvasSVG(made)
        made.set_dpi(72)  # as the vector formats measure text
        engine.execute(made)
        made.set_layout_engine(None)


@contextmanager
def figure(path: Path, width: float = 7.0, height: float = 4.0) -> Iterator[Figure]:
    """Yield an empty figure, sized in inches, and save it to `path` afterwards.

    Titles, axis labels and legends go through `drawable`; do the same to tick labels.
    """
    style = {
        "font.family": _font_families(),
        "font.size": 9,
        "text.parse_math": False,
        "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 4,
        "svg.hashsalt": "phytospec",  # so that the same figure gives the same file
    }
    with mpl.rc_context(style):  # type: ignore[arg-type]
        made = Figure(figsize=(width, height), layout="constrained")
        yield made
        for text in made.findobj(Text):
            text.set_text(drawable(text.get_text()))
        if path.suffix.lower() in (".svg", ".pdf"):
            for line in made.findobj(Line2D):
                line.set_rasterized(np.size(line.get_xdata()) > _MOST_VECTOR_POINTS)
            dateless = {"Date" if path.suffix.lower() == ".svg" else "CreationDate": None}
            _lay_out(made)
            with replacing(path) as target:
                made.savefig(target, dpi=_DPI, metadata=dateless)
            return
        made.set_dpi(_DPI)
        canvas = FigureCanvasAgg(made)
        canvas.draw()  # once, where savefig would draw twice
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    # A palette makes the files, which are committed, a third of the size.
    with replacing(path) as target:
        picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(target, "png", dpi=(_DPI, _DPI))
