"""Peak memory and CPU time of loading a 4 GB cube as a data set, in each interleave (Linux).

Run as `python benchmarks/cube_memory.py [BANDS]`. It needs 4 GB free in the temporary folder.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SAMPLES = 1600
LOAD = """
import sys
from pathlib import Path
from phytospec.datasets.load import load_dataset
data = load_dataset(Path(sys.argv[1]), pictures=Path(sys.argv[1], "masks"))
assert abs(data.views["spectra"].values[0, -1] - 0.5) < 0.001
"""


def write_cube(path: Path, kinds: np.ndarray, spectra: np.ndarray, interleave: str) -> None:
    """Write counts in which each line is one of the few given in `spectra`."""
    _, samples, bands = spectra.shape
    with path.with_suffix(".raw").open("wb") as file:
        if interleave == "bsq":
            for band in range(bands):
                spectra[:, :, band][kinds].tofile(file)
        else:
            lines = [(line.T if interleave == "bil" else line).tobytes() for line in spectra]
            file.writelines(lines[kind] for kind in kinds)
    path.with_suffix(".hdr").write_text(
        f"ENVI\nlines = {len(kinds)}\nsamples = {samples}\nbands = {bands}\ndata type = 12\n"
        f"interleave = {interleave}\n"
        f"wavelength = {{{', '.join(map(str, np.linspace(400, 1000, bands)))}}}\n"
    )


def main(bands: int) -> None:
    lines = -(-(4 << 30) // (2 * SAMPLES * bands))
    reflectance = np.zeros((4, SAMPLES, bands))  # dark, white, background, background with leaf
    reflectance[1], reflectance[2:] = 1, 0.03
    reflectance[3, 200:-200] = np.where(np.linspace(400, 1000, bands) > 720, 0.5, 0.08)
    counts = (100 + 3000 * reflectance).round().astype("<u2")
    scene = np.where(abs(np.linspace(-1, 1, lines)) < 0.8, 3, 2)
    for interleave in ("bil", "bip", "bsq"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for cube, kinds in (("dark", [0] * 50), ("white", [1] * 50), ("leaf", scene)):
                write_cube(folder / cube, np.array(kinds), counts, interleave)
            (folder / "dataset.yaml").write_text(
                "cubes: {white: white.hdr, dark: dark.hdr}\ntarget: cube\n"
            )
            _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-c", LOAD, name]).pid, 0)
            if status:
                sys.exit("loading failed")
            print(
                f"{interleave}, {lines} x {SAMPLES} x {bands}: {usage.ru_maxrss * 1024 / 1e6:.0f} "
                f"MB, {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
