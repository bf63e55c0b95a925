"""ASD FieldSpec and LabSpec binary files, versions 1 to 8."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import check_whole
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.spectra import Quantity

_SPECTRUM_OFFSET = 484
_NUMBER_TYPES = {0: "<f4", 1: "<i4", 2: "<f8"}
_REFERENCE_HEADER = struct.Struct("<h16xH")
# Only version 1 stores what its data type says. Later versions always store counts.
_FIRST_VERSION_QUANTITIES: dict[int, Quantity] = {
    0: "counts",
    1: "reflectance",
    2: "radiance",
    4: "radiance",
    6: "transmittance",
    8: "absorbance",
}
_TRANSMITTANCE = 6
# One bit for each of the three detectors. The higher bits are alarms of their coolers.
_FLAGS_OFFSET, _SATURATED = 422, 0b111


def parse(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Return the ratio to the white reference if the file has a valid one, else what it stores."""
    check_whole(path, len(content), _SPECTRUM_OFFSET)
    data_type, first, step, number_type, n_bands = struct.unpack_from("<B4xffB4xH", content, 186)
    if number_type not in _NUMBER_TYPES:
        raise InputError(f"{path}, byte 199: number format {number_type} is not known")
    if not (n_bands and 100 <= first < 1e5 and 1e-3 < step < 1e3):
        raise InputError(
            f"{path}, byte 191: the header is damaged; "
            f"it gives {n_bands} bands from {first:g} nm in steps of {step:g} nm"
        )
    dtype = np.dtype(_NUMBER_TYPES[number_type])

    def block(start: int) -> NDArray[np.float64]:
        check_whole(path, len(content), start + n_bands * dtype.itemsize)
        with np.errstate(invalid="ignore"):
            return np.frombuffer(content, dtype, n_bands, start).astype(np.float64)

    values = block(_SPECTRUM_OFFSET)
    quantity: Quantity = "counts"
    if content.startswith(b"ASD"):
        quantity = _FIRST_VERSION_QUANTITIES.get(data_type, "unknown")
    else:
        start = _SPECTRUM_OFFSET + n_bands * dtype.itemsize
        check_whole(path, len(content), start + _REFERENCE_HEADER.size)
        is_valid, n_characters = _REFERENCE_HEADER.unpack_from(content, start)
        if is_valid:
            reference = block(start + _REFERENCE_HEADER.size + n_characters)
            with np.errstate(all="ignore"):
                values = values / reference
            quantity = "transmittance" if data_type == _TRANSMITTANCE else "reflectance"

    wavelengths = np.round(first + step * np.arange(n_bands), 3)
    splices = struct.unpack_from("<2f", content, 444)
    is_saturated = bool(content[_FLAGS_OFFSET] & _SATURATED)
    return Parsed(
        path,
        "ASD binary",
        values[None],
        wavelengths,
        quantity=quantity,
        scale=1,
        splices=splices,
        bad_scan="saturated detector" if is_saturated else "",
        notes=["A detector was saturated, so the scan is marked in 'bad_scan'."] * is_saturated,
    )
