"""Plots, as SVG images. Each shows figures that a table beside it also gives."""

import warnings
from base64 import b64encode
from collections.abc import Mapping, Sequence
from io import BytesIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from apps.evaluation.reports.sections import Plot
from apps.evaluation.statistics.estimates import Estimate

INK, ACCENT, WASH = "#221f2b", "#7c3aed", "#ddd0fb"
MARKERS = {"o": ACCENT, "s": "#0b7a43", "^": "#c2410c", "D": "#0369a1"}
WIDTH_IN = 5.6
LONGEST_TITLE = 55

matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",  # The reader's own fonts have every script that a name may use.
        "text.parse_math": False,  # A $ in a name is a $.
        "axes.spines.right": False,
        "axes.spines.top": False,
    }
)
warnings.filterwarnings("ignore", "Glyph .* missing from font", UserWarning)


def bars(
    estimates: Mapping[str, Estimate | None],
    measure: str,
    *,
    most: float | None = None,
    title: str = "",
) -> Plot | None:
    """Draw a bar for each known estimate, with its interval where it has one."""
    known = {label: estimate for label, estimate in estimates.items() if estimate}
    if not known:
        return None
    axes = _axes(0.9 + 0.34 * len(known) + 0.3 * bool(title))
    axes.barh(list(known), [estimate.value for estimate in known.values()], 0.62, color=WASH)
    for row, estimate in enumerate(known.values()):
        if estimate.low is not None and estimate.high is not None:
            axes.plot([estimate.low, estimate.high], [row, row], "|-", color=INK, linewidth=1.2)
        axes.plot(estimate.value, row, "o", color=ACCENT, clip_on=False)
    axes.invert_yaxis()
    shown = title if len(title) <= LONGEST_TITLE else f"{title[:LONGEST_TITLE]}…"
    axes.set(xlabel=measure, xlim=(0, most), title="".join(filter(str.isprintable, shown)))
    return _image(axes, f"Bar chart: {measure}" + f", {title}" * bool(title))


def agreement(groups: Mapping[str, Sequence[tuple[float, Estimate]]]) -> Plot:
    """Draw people's mean rating of each pair against the system's figure, both from 0 to 100."""
    axes = _axes(5.2)
    axes.plot([0, 100], [0, 100], color=WASH)
    for (label, pairs), (marker, colour) in zip(groups.items(), MARKERS.items(), strict=False):
        for system, rating in pairs:
            if rating.low is not None and rating.high is not None:
                axes.plot([system, system], [rating.low, rating.high], color=colour, alpha=0.3)
        places = [system for system, _ in pairs], [rating.value for _, rating in pairs]
        axes.plot(*places, marker, color=colour, label=label, clip_on=False)
    axes.set(xlabel="The system’s similarity", ylabel="Mean rating", xlim=(0, 100), ylim=(0, 100))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), frameon=False)
    return _image(axes, "Scatter plot: each pair’s mean rating against the system’s similarity")


def _axes(height_in: float) -> Axes:
    return Figure((WIDTH_IN, height_in), layout="constrained").subplots()


def _image(axes: Axes, description: str) -> Plot:
    svg, figure = BytesIO(), axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Plot(f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}", description)
