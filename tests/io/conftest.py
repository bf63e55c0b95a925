"""Simulated leaves, and writers that save them as the instruments do."""

import struct

import numpy as np
import pandas as pd
import pytest


def _leaf(wavelengths, brightness=1.0):
    def bump(centre, width):
        return np.exp(-(((wavelengths - centre) / width) ** 2))

    red_edge = 0.42 / (1 + np.exp(-(wavelengths - 720) / 12))
    water = 1 - 0.7 * bump(1450, 70) - 0.9 * bump(1940, 100)
    return brightness * (0.04 + 0.08 * bump(550, 35) + red_edge * water)


def _asd(values, *, reference=20000.0, has_reference=True, first=350.0, step=1.0):
    header = bytearray(484)
    header[:3] = b"as7"
    struct.pack_into("<B4xffB4xH", header, 186, 1, first, step, 2, len(values))
    struct.pack_into("<2f", header, 444, 1000, 1800)
    middle = struct.pack("<h16xH", -1 if has_reference else 0, 5) + b"panel"
    white = np.full(len(values), reference)
    return bytes(header) + (values * white).tobytes() + middle + white.tobytes()


@pytest.fixture(scope="session")
def leaf():
    """A function from wavelengths and a brightness to a green leaf's reflectance."""
    return _leaf


@pytest.fixture(scope="session")
def asd():
    """A function from reflectance to the bytes of an ASD file."""
    return _asd


@pytest.fixture
def asd_folder(tmp_path):
    """Three leaves measured twice, with a lab sheet beside them."""
    folder = tmp_path / "spectra"
    folder.mkdir()
    for number, name in enumerate(["007", "008", "010"]):
        for repeat in range(2):
            values = _leaf(np.arange(350.0, 2501), 1 + number / 10 + repeat / 50)
            (folder / f"{name}_{repeat:05}.asd").write_bytes(_asd(values))
    (tmp_path / "lab.csv").write_text("Sample,chl,plant\n010,30.5,b\n007,10.5,a\n008,20.5,a\n")
    return folder


@pytest.fixture
def table():
    """Four leaves on 43 bands, with their metadata."""
    grid = np.arange(400, 2501, 50)
    meta = {
        "id": ["007", "008", "010", "011"],
        "species": ["oak", "bean, broad", "oak", "maize"],
        "chl": [12.5, 1234.25, np.nan, 7.125],
    }
    values = np.round([_leaf(grid, brightness) for brightness in (1, 0.8, 1.1, 0.9)], 5)
    return pd.concat([pd.DataFrame(meta), pd.DataFrame(values, columns=grid)], axis=1)


@pytest.fixture(scope="session")
def instrument_files(tmp_path_factory):
    """One leaf on 400, 410, ... 1000 nm in every format: each file's name and bytes."""
    grid = np.arange(400.0, 1001, 10)
    values = _leaf(grid).round(4)

    def rows(template):
        return "".join(
            template.format(w=w, r=r, p=100 * r, t=500 * r)
            for w, r in zip(grid, values, strict=True)
        )

    texts = {
        "leaf.sig": "/*** Spectra Vista SIG Data ***/\nname= leaf.sig\ndata= \n"
        + rows("{w}  500.00  {t:.2f}  {p:.2f}\n"),
        "leaf.sed": "Version: 2.2\nChannels: 61\nColumns [3]:\nData:\n"
        "Wvl\tRad. (Target)\tReflect. %\n" + rows("{w}\t{t:E}\t {p:.2f}\n"),
        "ocean.txt": "SpectraSuite Data File\nNumber of Pixels in Processed Spectrum: 61\n"
        ">>>>>Begin<<<<<\n" + rows("{w}\t{p:.2f}\n") + ">>>>>End<<<<<\n",
        "viewspec.txt": "Text conversion of header file leaf.asd\nxmin = 400 xmax= 1000\n"
        "Data is compared to a white reference:\n\nWavelength\tleaf.asd\n" + rows("{w}\t {r} \n"),
        "columns.csv": "Wavelength,a,b\n" + rows("{w},{r},{r}\n"),
        "long.csv": "id,wavelength,reflectance\n" + rows("a,{w},{r}\n") + rows("b,{w},{r}\n"),
        "rows.csv": "id" + rows(",{w}") + "\na" + rows(",{r}") + "\nb" + rows(",{r}") + "\n",
        "library.hdr": "ENVI\nsamples = 61\nlines = 1\nbands = 1\nheader offset = 4\n"
        "file type = ENVI Spectral Library\ndata type = 2\nbyte order = 1\n"
        "spectra names = {leaf}\nwavelength = {" + ", ".join(map(str, grid / 1000)) + "}\n",
    }
    files = {name: text.encode() for name, text in texts.items()}
    files["library.sli"] = b"skip" + (values * 10000).round().astype(">i2").tobytes()
    files["leaf.asd"] = _asd(values, first=400, step=10)
    frame = pd.DataFrame([values, values], columns=grid.astype(str)).assign(id=["a", "b"])
    folder = tmp_path_factory.mktemp("binary")
    frame.to_excel(folder / "rows.xlsx", index=False)
    frame.to_parquet(folder / "rows.parquet")
    return files | {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
