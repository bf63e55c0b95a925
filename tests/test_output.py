from pathlib import Path

import pytest

from phytospec.errors import InputError
from phytospec.output import claiming, is_made_from, write_text


def run(out, *inputs, force=False, purpose="predict", text="id,N\na,1\n"):
    with claiming([out], [None, *inputs], force, purpose):
        write_text(text, out)


@pytest.fixture
def folder(tmp_path):
    write_text("spectra", tmp_path / "f" / "day1.csv")
    return tmp_path / "f"


@pytest.mark.parametrize("inside", [False, True])
def test_a_command_repeats_over_its_own_output(folder, inside, monkeypatch):
    out = (folder if inside else folder.parent) / "out.csv"
    run(out, folder)
    monkeypatch.chdir(out.parent)
    run(Path("out.csv"), folder, text="again")
    assert out.read_text() == "again"
    assert is_made_from(out, folder) == inside
    assert not list(folder.parent.rglob(".*"))


@pytest.mark.parametrize("how", ["edited", "foreign", "other purpose", "copied"])
def test_other_files_need_force(tmp_path, how):
    out = tmp_path / "out.csv"
    if how != "foreign":
        first = tmp_path / "first.csv" if how == "copied" else out
        run(first, purpose="compare lma" if how == "other purpose" else "predict")
    if how != "other purpose":
        out.write_text("id,N\na,1\n" if how == "copied" else "id,N\na,2\n")
    before = out.read_text()
    with pytest.raises(InputError, match=r"exists already.*--force"):
        run(out, text="new")
    assert out.read_text() == before
    run(out, force=True, text="new")
    run(out, text="newer")
    assert out.read_text() == "newer"


@pytest.mark.parametrize("way", ["file", "folder", "link to", "link from", "linked folder", "hard"])
def test_an_input_is_never_replaced(folder, tmp_path, way):
    out, given, other = folder / "day1.csv", folder, tmp_path / "other"
    other.mkdir()
    (other / "loop").symlink_to(other)
    if way == "file":
        given = folder / ".." / "f" / "day1.csv"
    elif way in ("link to", "hard"):
        out = other / "out.csv"
        (out.symlink_to if way == "link to" else out.hardlink_to)(folder / "day1.csv")
    elif way != "folder":
        given = other
        (other / "link").symlink_to(out if way == "link from" else folder)
    with pytest.raises(InputError, match="is an input"):
        run(out, given, force=True)
    assert (folder / "day1.csv").read_text() == "spectra"


def test_a_table_converted_into_a_folder_is_one_of_its_inputs(folder, tmp_path):
    write_text("spectra", tmp_path / "raw.txt")
    run(folder / "day2.csv", tmp_path / "raw.txt", purpose="convert")
    assert not is_made_from(folder / "day2.csv", folder)
    with pytest.raises(InputError, match="is an input"):
        run(folder / "day2.csv", folder, force=True, purpose="convert")


def test_a_file_that_was_not_written_stays_the_users(tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("mine")
    with claiming([out, tmp_path / "never"], [], True, "predict"):
        pass
    with pytest.raises(InputError, match="exists already"):
        run(out)


def test_without_a_writable_home_and_with_a_damaged_receipt(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("phytospec.output.user_state_path", lambda name: folder / "day1.csv")
    out = tmp_path / "out.csv"
    run(out)
    run(out, text="again")
    (receipt,) = tmp_path.glob(".phytospec-*")
    receipt.write_text("[1")
    with pytest.raises(InputError, match="exists already"):
        run(out)


def test_a_folder_or_a_path_through_a_file_is_refused(folder):
    with pytest.raises(InputError, match="is a folder"):
        run(folder, force=True)
    with pytest.raises(InputError, match="is a file"):
        run(folder / "day1.csv" / "model")
