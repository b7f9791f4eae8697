"""The look of every figure. The colours are Okabe and Ito's, made for colour-blind readers."""

from typing import Any

from cycler import cycler

BLUE = "#0072B2"  #: The first series.
ORANGE = "#E69F00"  #: The second.
GREEN = "#009E73"  #: The third.
RED = "#D55E00"  #: The fourth.
PURPLE = "#CC79A7"  #: The fifth.
SKY = "#56B4E9"  #: The sixth.
BLACK = "#222222"  #: For the truth, or theory.
GREY = "#999999"  #: For the background.
#: The six colours, in order.
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)
#: Seven markers, against six colours, so 42 classes pass before a pair comes round again.
MARKERS = "os^Dv<>"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "figure.constrained_layout.use": True,
    "figure.figsize": (7.2, 3.2),
    "font.size": 10,
    "image.cmap": "viridis",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 4,
    "scatter.edgecolors": "none",
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}
