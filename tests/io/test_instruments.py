"""Every format, whole and damaged."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phytospec.errors import InputError
from phytospec.io import limits, read_spectra

NAMES = [
    "leaf.asd",
    "leaf.sig",
    "leaf.sed",
    "ocean.txt",
    "viewspec.txt",
    "columns.csv",
    "long.csv",
    "rows.csv",
    "rows.xlsx",
    "rows.parquet",
    "library.hdr",
    "library.sli",
]
GRID = np.arange(400.0, 1001, 10)


@pytest.fixture(scope="module")
def save(instrument_files, tmp_path_factory):
    """A function that saves one of the files, changed if asked, and returns its path."""
    folder = tmp_path_factory.mktemp("files")

    def saved(name, change=bytes):
        for part in ("library.hdr", "library.sli"):
            (folder / part).write_bytes(instrument_files[part])
        (folder / name).write_bytes(change(instrument_files[name]))
        return folder / name

    return saved


def read_or_refuse(path):
    try:
        spectra = read_spectra(path)
    except InputError as error:
        assert path.stem in str(error) and "\n" not in str(error)
        return None
    assert (np.diff(spectra.wavelengths) > 0).all() and not np.isinf(spectra.values).any()
    return spectra


@pytest.mark.parametrize("name", NAMES)
def test_every_format_gives_the_same_leaf(save, leaf, name):
    spectra = read_spectra(save(name))
    assert spectra.quantity == "reflectance"
    np.testing.assert_allclose(spectra.wavelengths, GRID)
    np.testing.assert_allclose(spectra.values[0], leaf(GRID).round(4))


@pytest.mark.parametrize("name", ["leaf.sig", "leaf.sed", "ocean.txt", "viewspec.txt"])
def test_instrument_text_with_decimal_commas_in_utf16(save, leaf, name):
    def german(content):
        return (
            re.sub(r"(?<=\d)\.(?=\d)", ",", content.decode()).replace("\n", "\r\n").encode("utf-16")
        )

    np.testing.assert_allclose(read_spectra(save(name, german)).values[0], leaf(GRID).round(4))


@pytest.mark.parametrize("name", NAMES)
@given(share=st.floats(0, 1))
def test_a_truncated_file_is_refused_or_right_as_far_as_it_goes(save, leaf, name, share):
    spectra = read_or_refuse(save(name, lambda content: content[: int(len(content) * share)]))
    if spectra is not None and spectra.has_wavelengths and spectra.quantity == "reflectance":
        # Nothing shows that the last number of a text file has lost digits.
        np.testing.assert_allclose(spectra.values[0, :-1], leaf(spectra.wavelengths[:-1]).round(4))


@pytest.mark.parametrize(
    "name", ["leaf.asd", "leaf.sed", "ocean.txt", "viewspec.txt", "library.sli"]
)
def test_a_file_with_less_than_its_header_promises_is_refused(save, name):
    def shortened(content):
        return (
            content[:-20]
            if name.endswith(("asd", "sli"))
            else b"".join(content.splitlines(True)[:-5])
        )

    with pytest.raises(InputError, match=r"cut short|promises"):
        read_spectra(save(name, shortened))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", NAMES)
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 8),
            st.binary(max_size=4) | st.text('0189.,;"\n\t -eE{}=x', max_size=4).map(str.encode),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_an_altered_file_is_read_or_refused_in_one_line(save, name, edits):
    def altered(content):
        for share, n_removed, inserted in edits:
            start = int(len(content) * share)
            content = content[:start] + inserted + content[start + n_removed :]
        return content

    read_or_refuse(save(name, altered))


def test_asd_counts_never_pass_for_reflectance(tmp_path, asd, leaf):
    path = tmp_path / "raw.asd"
    path.write_bytes(asd(leaf(GRID), reference=1.0, has_reference=False))
    assert read_spectra(path).quantity == "counts"
    with pytest.raises(InputError, match="without a white reference"):
        read_spectra(path, quantity="reflectance")


def test_overlapping_detectors_each_keep_their_half(tmp_path):
    first, second = np.arange(900, 1011, 2), np.arange(971, 1200, 4)
    rows = [f"{w}  1  1  {40 if w % 2 else 50}" for w in (*first, *second)]
    path = tmp_path / "leaf.sig"
    path.write_text("\n".join(["data=", *rows]))
    spectra = read_spectra(path)
    assert spectra.wavelengths.tolist() == [*first[first <= 990], *second[second > 990]]
    np.testing.assert_allclose(spectra.values[0], np.where(spectra.wavelengths <= 990, 0.5, 0.4))
    np.testing.assert_allclose(read_spectra(path, correct_splices=True).values, 0.4)


def test_a_huge_header_is_refused_before_any_allocation(save):
    path = save("library.hdr", lambda text: text.replace(b"lines = 1", b"lines = 90000000000"))
    with pytest.raises(InputError, match="over the limit"):
        read_spectra(path)


@pytest.mark.parametrize("limit", [limits.FILE_BYTES, limits.VALUES])
@pytest.mark.parametrize("name", ["rows.csv", "columns.csv", "rows.xlsx", "rows.parquet"])
def test_size_limits(save, monkeypatch, limit, name):
    monkeypatch.setattr(limit, "most", 100)
    with pytest.raises(InputError, match="over the limit"):
        read_spectra(save(name))
