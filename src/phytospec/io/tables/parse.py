"""Tables of spectra, in any layout."""

from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.tables.cells import Sheet
from phytospec.io.tables.columns import parse_columns
from phytospec.io.tables.layout import BandRow, find_layout
from phytospec.io.tables.long import find_long_header, parse_long
from phytospec.io.tables.rows import parse_rows
from phytospec.io.tables.unnamed import parse_unnamed


def parse_table(sheet: Sheet, options: ReadOptions) -> Parsed:
    """Read the spectra and the metadata of one sheet."""
    if sheet.head and sheet.has_row_names(0):
        sheet.head[0].cells.insert(0, "")
    notation = sheet.notation(sheet.head, options.decimal)
    if options.meta_columns and options.no_header:
        return parse_unnamed(sheet, notation, options)
    if not options.layout and (header := find_long_header(sheet, notation, options.id_column)):
        return parse_long(sheet, header, notation)
    try:
        layout = find_layout(sheet, notation, options)
    except NoSpectraError:
        is_told = options.layout or options.no_header or options.meta_columns
        if options.band_prefix or not (is_told or options.wavelengths is not None):
            raise
        return parse_unnamed(sheet, notation, options)
    if isinstance(layout, BandRow):
        # Among V1, V2, ... only the user knows which is the target.
        if options.meta_columns and not layout.bands.has_wavelengths:
            return parse_unnamed(sheet, notation, options)
        return parse_rows(sheet, layout, notation, options)
    return parse_columns(sheet, layout, notation, options)
