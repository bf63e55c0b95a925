"""The picture of spectra as they were read."""

from pathlib import Path

import pandas as pd

from phytospec.drawing import BLACK, BLUE, figure
from phytospec.grid import segments
from phytospec.spectra import Spectra

_MOST_LINES = 200


def draw_spectra(views: dict[str, Spectra], title: str, path: Path) -> None:
    """Draw some of each view's spectra with their median, a panel a view."""
    with figure(path, height=1 + 3 * len(views)) as drawing:
        for (name, spectra), axes in zip(
            views.items(), drawing.subplots(len(views), squeeze=False)[:, 0], strict=True
        ):
            shown = spectra.values[:: -(-len(spectra) // _MOST_LINES)]
            median = pd.DataFrame(spectra.values).median().to_numpy()
            for run in segments(spectra.wavelengths):
                bands = spectra.wavelengths[run]
                lines = axes.plot(
                    bands,
                    shown[:, run].T,
                    color=BLUE,
                    linewidth=0.6,
                    alpha=max(0.15, len(shown) ** -0.4),
                )
                middle = axes.plot(bands, median[run], color=BLACK, linewidth=1)
            if len(spectra) > 1:
                axes.legend(
                    [lines[0], *middle], [f"{len(shown):,} of {len(spectra):,} spectra", "Median"]
                )
            low, high = axes.get_ylim()
            # Noise at a detector's end can be a hundred times the signal.
            if spectra.quantity == "reflectance" and low < 1 and high > 0:
                axes.set_ylim(max(low, -0.1), min(high, 1.2))
            axes.set(
                title=f"{title}: {name}" if len(views) > 1 else title,
                xlabel="Wavelength (nm)" if spectra.has_wavelengths else "Band",
                ylabel="Value" if spectra.quantity == "unknown" else spectra.quantity.capitalize(),
            )
