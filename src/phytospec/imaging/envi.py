"""ENVI images in and out."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.imaging.scan import Scan
from phytospec.io.envi_header import EnviHeader, read_header
from phytospec.io.limits import LINE_VALUES
from phytospec.output import replacing, write_text

# Some cameras write their sensor's ceiling as `reflectance scale factor` in a file of raw counts.
_SENSOR_CEILINGS = (1023, 4095, 16383)
_EXPOSURE_KEYS = ("tint", "shutter", "integration time", "exposure time")
_PLACE_LISTS = (
    "map info",
    "coordinate system string",
    "projection info",
    "geo points",
    "pixel size",
    "rpc info",
)
_PLACE_KEYS = (*_PLACE_LISTS, "x start", "y start")


def open_envi(path: Path) -> Scan:
    """Open an ENVI image, given its header or its data file. No values are read yet."""
    header = read_header(path)
    if header.is_library:
        raise InputError(f"{header.path}: is a spectral library, not an image")
    shape = header.shape
    LINE_VALUES.check(header.path, shape[1] * shape[2])
    for key in ("major frame offsets", "minor frame offsets", "file compression"):
        if header.numbers(key).any():
            raise InputError(f"{header.path}: {key!r} is not supported; export a plain ENVI file")
    scale = header.number("reflectance scale factor")
    layout = (header.offset, header.dtype, header.interleave, shape)
    flags = _by_band(header, "bbl")
    return Scan(
        name=str(header.path),
        shape=shape,
        dtype=header.dtype,
        read=partial(read_image_lines, header.binary_path(), *layout),
        files=(header.path, header.binary_path()),
        wavelengths=header.wavelengths,
        good_bands=None if flags is None else flags != 0,
        gains=_by_band(header, "data gain values"),
        offsets=_by_band(header, "data offset values"),
        no_data=header.number("data ignore value"),
        scale=scale if scale and scale not in _SENSOR_CEILINGS else None,
        exposure=_exposure(header),
        is_radiance=_says_radiance(header),
        envi_place={key: header.fields[key] for key in _PLACE_KEYS if key in header.fields},
    )


def _by_band(header: EnviHeader, key: str) -> NDArray[np.float64] | None:
    numbers, n_bands = header.numbers(key), header.shape[2]
    if len(numbers) not in (0, n_bands):
        raise InputError(f"{header.path}: {key!r} has {len(numbers)} entries for {n_bands} bands")
    if not np.isfinite(numbers).all():
        raise InputError(f"{header.path}: an entry of {key!r} is not a finite number")
    return numbers if len(numbers) else None


def _exposure(header: EnviHeader) -> float | None:
    for key in _EXPOSURE_KEYS:
        if number := re.match(r"\d+(\.\d+)?", header.fields.get(key, "")):
            return float(number[0]) or None
    return None


def _says_radiance(header: EnviHeader) -> bool:
    words = f"{header.path.stem} {header.fields.get('description', '')}".lower()
    return "reflectance" not in words and bool(re.search(r"radiance|radiometric|_rad(_|\b)", words))


def read_image_lines(
    path: Path,
    offset: int,
    dtype: np.dtype,
    interleave: str,
    shape: tuple[int, int, int],
    start: int,
    stop: int,
) -> NDArray:
    """Read some lines of a raw array of `shape` (lines, samples, bands)."""
    # Plain reads, because the pages of a memory map stay resident as a cube is passed over.
    lines, samples, bands = shape
    if interleave == "bsq":
        positions = [(band * lines + start) * samples for band in range(bands)]
    else:
        positions = [start * samples * bands]
    runs = np.empty((len(positions), (stop - start) * samples * bands // len(positions)), dtype)
    with path.open("rb") as file:
        for position, run in zip(positions, runs, strict=True):
            file.seek(offset + position * dtype.itemsize)
            if file.readinto(run.view(np.uint8)) < run.nbytes:
                raise InputError(f"{path}: the file ends before line {stop}")
    if interleave == "bsq":
        return runs.reshape(bands, -1, samples).transpose(1, 2, 0)
    if interleave == "bil":
        return runs.reshape(-1, bands, samples).transpose(0, 2, 1)
    return runs.reshape(-1, samples, bands)


def write_image(
    image: NDArray,
    path: Path,
    band_names: Sequence[str] = (),
    place: Mapping[str, str] | None = None,
) -> None:
    """Write an image as 32-bit floats, with NaN for missing pixels.

    Parameters
    ----------
    image : ndarray of shape (lines, samples) or (lines, samples, bands)
    path : Path
        The header gets this name with the suffix .hdr, and the values with .img.
    place : mapping or None
        The `envi_place` of a `Scan` of the same size.
    """
    planes = np.atleast_3d(image).transpose(2, 0, 1)
    bands, lines, samples = planes.shape
    fields = {
        "samples": samples,
        "lines": lines,
        "bands": bands,
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": 4,
        "interleave": "bsq",
        "byte order": 0,
        "data ignore value": "nan",
    }
    for key, value in (place or {}).items():
        fields[key] = f"{{{value}}}" if key in _PLACE_LISTS else value
    if band_names:
        names = (re.sub(r"[\s,{}]+", " ", name) for name in band_names)
        fields["band names"] = "{" + ", ".join(names) + "}"
    with replacing(path.with_suffix(".img")) as made, made.open("wb") as file:
        for plane in planes:
            plane.astype("<f4").tofile(file)
    text = "".join(f"{key} = {value}\n" for key, value in fields.items())
    write_text(f"ENVI\n{text}", path.with_suffix(".hdr"))
