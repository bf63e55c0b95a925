"""TIFF cubes, with a band a page or all bands in one page, and GeoTIFF maps."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray

from phytospec.io.limits import check_whole
from phytospec.io.parsed import Stored
from phytospec.io.wavelengths import to_nanometres
from phytospec.output import replacing

_GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737)
_GDAL_METADATA, _GDAL_NO_DATA = 42112, 42113


def list_tiff(path: Path) -> dict[str, Stored]:
    """Describe the image of a TIFF file, unless it is a colour picture."""
    with _opened(path) as tiff:
        # Pages that were appended one by one are a series each, and previews are smaller.
        first = tiff.series[0]
        parts = [series for series in tiff.series if series.shape == first.shape]
        for page in (page for series in parts for page in series.pages if page is not None):
            end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True)))
            check_whole(path, path.stat().st_size, end)
        page = first.keyframe
        if page.photometric == tifffile.PHOTOMETRIC.RGB and page.samplesperpixel <= 4:
            return {}
        shape, axes, offset = first.shape, first.axes, first.dataoffset
        if len(parts) > 1:
            shape, axes, offset = (len(parts), *shape), "I" + axes, None
        numbers = [tiff.series.index(series) for series in parts]
        # tifffile writes a plain array as it comes, so there the pages need not be bands.
        is_plain_array = first.kind == "shaped" and axes.startswith("Q")
        band_axis = next((n for n, axis in enumerate(axes) if axis not in "YX"), None)
        details = _details(page.tags, 1 if band_axis is None else shape[band_axis])
        dtype = first.dtype.newbyteorder(tiff.byteorder)

    def load() -> NDArray:
        with _opened(path) as tiff:
            values = [tiff.series[number].asarray() for number in numbers]
        return np.stack(values) if len(values) > 1 else values[0]

    stored = Stored(shape, dtype, load, offset, None if is_plain_array else band_axis, details)
    if offset is not None:
        check_whole(path, path.stat().st_size, offset + stored.n_bytes)
    return {path.stem: stored}


@contextmanager
def _opened(path: Path) -> Iterator[tifffile.TiffFile]:
    """Open a file so that damage is an error; tifffile would log it and give the pages before."""

    def refuse_errors(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            errors.append(record.getMessage().rpartition("> ")[2])
        return False

    errors: list[str] = []
    tifffile.logger().addFilter(refuse_errors)
    try:
        # An OME file's series may go on in other files.
        with tifffile.TiffFile(path, is_ome=False) as tiff:
            yield tiff
    finally:
        tifffile.logger().removeFilter(refuse_errors)
    if errors:
        raise ValueError(errors[0])


def _details(tags: tifffile.TiffTags, n_bands: int) -> dict[str, Any]:
    """Read what GDAL stores about the bands and the place."""
    items = ElementTree.fromstring(tags.valueof(_GDAL_METADATA, "<none/>")).findall("Item")
    by_band: dict[str, dict[int, str]] = {}
    for item in items:
        if "sample" in item.attrib:
            entries = by_band.setdefault(item.get("name", "").lower(), {})
            entries[int(item.attrib["sample"])] = item.text or ""

    def numbers(name: str, default: float) -> NDArray[np.float64] | None:
        if name not in by_band:
            return None
        return np.array([by_band[name].get(band, default) for band in range(n_bands)], np.float64)

    wavelengths, no_data = numbers("wavelength", np.nan), tags.valueof(_GDAL_NO_DATA)
    unit = by_band.get("wavelength_units", {}).get(0, "")
    return {
        "wavelengths": None if wavelengths is None else to_nanometres(wavelengths, unit),
        "gains": numbers("scale", 1),
        "offsets": numbers("offset", 0),
        "no_data": float(no_data) if no_data else None,
        "geotiff_tags": tuple(
            (tag.code, tag.dtype, tag.count, tag.value) for tag in tags if tag.code in _GEO_TAGS
        ),
    }


def write_geotiff(
    image: NDArray, path: Path, band_names: Sequence[str], geotiff_tags: Sequence[tuple]
) -> None:
    """Write a (lines, samples, bands) image as 32-bit floats, with a `Scan`'s tags."""
    metadata = ElementTree.Element("GDALMetadata")
    for band, name in enumerate(band_names):
        keys = {"name": "DESCRIPTION", "sample": str(band), "role": "description"}
        ElementTree.SubElement(metadata, "Item", keys).text = name
    gdal = [
        (_GDAL_METADATA, "s", 0, ElementTree.tostring(metadata)),
        (_GDAL_NO_DATA, "s", 0, "nan"),
    ]
    with replacing(path) as made:
        tifffile.imwrite(
            made,
            image.astype(np.float32, copy=False),
            photometric="minisblack",
            planarconfig="contig",
            metadata=None,
            extratags=[*geotiff_tags, *gdal],
        )
