"""Galactic (GRAMS) SPC files of 1996 and later, with one spectrum or many."""

import struct
from io import BytesIO
from pathlib import Path

import numpy as np
from spc_io.low_level.spc_raw import SpcRaw

from phytospec.errors import InputError
from phytospec.io.limits import check_shape
from phytospec.io.metadata import row_ids
from phytospec.io.options import AxisUnit, ReadOptions
from phytospec.io.parsed import Parsed, refusing_damage
from phytospec.spectra import Quantity

_UNITS: dict[int, AxisUnit | None] = {0: None, 1: "cm-1", 2: "nm", 3: "nm"}
_QUANTITIES: dict[int, Quantity] = {
    2: "absorbance",
    4: "counts",
    10: "absorbance",
    128: "transmittance",
    129: "reflectance",
}
_LOG_OFFSET, _OWN_AXES = 248, 0x40


def parse(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read every subfile. They have to share one axis."""
    with refusing_damage(path, "SPC file"):
        flags, n_bands, first, last, n_spectra, x_type, y_type = struct.unpack_from(
            "<B3xIddIBB", content
        )
        check_shape(path, n_spectra, 1 if flags & _OWN_AXES else n_bands)
        if x_type not in _UNITS:
            raise InputError(f"{path}: its axis is neither wavelengths nor wavenumbers")
        # The library trips over logs that it does not expect, and they hold no values.
        (log_start,) = struct.unpack_from("<I", content, _LOG_OFFSET)
        body = content[:_LOG_OFFSET] + bytes(4) + content[_LOG_OFFSET + 4 : log_start or None]
        raw = SpcRaw.from_bytes_io(BytesIO(body))
        if n_spectra == 1:
            # Whole numbers are scaled by the main header, unless there are several subfiles.
            raw.subs[0].header.subexp = raw.main_header.fexp
        axes = [raw.xarray if part.xarray is None else part.xarray for part in raw.subs]
        if not all(np.array_equal(axis, axes[0]) for axis in axes):
            raise InputError(f"{path}: its spectra have different axes; export them one a file")
        axis = np.linspace(first, last, n_bands) if axes[0] is None else axes[0].astype(np.float64)
        values = np.array([part.yarray for part in raw.subs], dtype=np.float64)
    return Parsed(
        path,
        "Galactic SPC",
        values,
        axis,
        row_ids(len(values)).to_frame() if len(values) > 1 else None,
        unit=_UNITS[x_type],
        quantity=_QUANTITIES.get(y_type),
    )
