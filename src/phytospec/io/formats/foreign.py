"""Binary files that are not read: what they are, and what to export instead."""

import re
from pathlib import Path

from phytospec.errors import InputError
from phytospec.io.parsed import NoSpectraError

_AS_TEXT, _AS_TABLE = "export it as CSV or JCAMP-DX", "save the table as CSV or Parquet"
_AS_CUBE = "image cubes are read through a dataset.yaml"
_RENAME = "end its name in .xlsx, .xls or .zip"
# Each kind's first bytes and its endings, either of which names it.
_KINDS = (
    (rb"Spectral (?:Data|Exte) File", "spa spg srs", "a Thermo OMNIC file", _AS_TEXT),
    (rb"PEPE2D|PEPE4D", "sp fsm", "a PerkinElmer file", _AS_TEXT),
    (rb"WDF1", "wdf", "a Renishaw WiRE file", _AS_TEXT),
    (rb"AVS\d", "raw8 rfl8 abs8 trm8 irr8 roh trm abs", "an Avantes file", "export it as ASCII"),
    (rb"L~S ", "jws", "a JASCO file", _AS_TEXT),
    (rb"", "nir cal", "a FOSS WinISI file", _AS_TEXT),
    (rb"", "procspec", "an Ocean Optics ProcSpec file", "save it as tab-delimited text"),
    (rb"", "dsw bsw", "an Agilent Cary file", _AS_TEXT),
    (rb"", "unsb 00d", "an Unscrambler file", "export it as CSV or MATLAB"),
    (rb"", "spc", "an old Galactic, a Shimadzu or another maker's SPC file", _AS_TEXT),
    (rb"\x89HDF|\x0e\x03\x13\x01|CDF[\1\2\5]", "", "an HDF or netCDF file", _AS_TABLE),
    (rb"\x93NUMPY", "npz", "a NumPy file", f"{_AS_TABLE}; {_AS_CUBE}"),
    (rb"\x80[\2-\5]", "", "a Python pickle", _AS_TABLE),
    (rb"ARROW1|FEA1", "", "a Feather file", _AS_TABLE),
    (rb"SQLite format", "", "an SQLite database", _AS_TABLE),
    (rb"\$FL[23]|<stata_dta>", "sas7bdat dta jmp", "an SPSS, Stata, SAS or JMP file", _AS_TABLE),
    (rb"CPY[AU]", "opj opju", "an Origin project", _AS_TABLE),
    (rb"II\*\0|MM\0\*|II\+\0", "", "a TIFF image", _AS_CUBE),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "", "a picture", "give the file of numbers"),
    (rb"%PDF", "doc docx", "a PDF or Word document", "give the file of numbers"),
    (rb"Rar!|7z\xbc\xaf|.{257}ustar", "", "a RAR, 7z or tar archive", "unpack it"),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "", "a workbook or archive", _RENAME),
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def refuse_binary(path: Path, content: bytes) -> None:
    """Name a file that is not text."""
    head = content[:4096]
    # Text may be padded with zeros, and every second byte of UTF-16 is one.
    is_binary = len(_CONTROL.findall(head)) > len(head) / 50 or head.count(0) > 0.6 * len(head)
    for start, endings, kind, advice in _KINDS:
        is_marked = start and re.match(start, head, re.DOTALL)
        is_named = path.suffix[1:].lower() in endings.split()
        if (is_marked and (b"\0" in head or not head.isascii())) or (is_named and is_binary):
            raise NoSpectraError(f"{path}: is {kind}, which is not read as spectra; {advice}")
    if is_binary and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        if path.suffix.lower() in (".csv", ".tsv", ".sig", ".sed"):
            raise InputError(f"{path}: is not text, as its name says; it is damaged")
        raise NoSpectraError(f"{path}: is a binary file of an unknown kind; {_AS_TEXT}")
