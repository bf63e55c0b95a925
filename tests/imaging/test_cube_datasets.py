import numpy as np
import pytest
from numpy.testing import assert_allclose

from phytospec.datasets.load import load_dataset
from phytospec.datasets.sampling import Sampling
from phytospec.errors import InputError

REFERENCES = "white: scans/white.hdr, dark: scans/dark.raw"
BRIGHTNESS = {"a_1": 1.0, "a_2": 1.1, "b_1": 0.8}


@pytest.fixture
def load(tmp_path, write_cube, paint, grid, leaf):
    """Load three raw cubes of two leaves each, given the keys of the cubes block."""

    def record(name, reflectance):
        write_cube(tmp_path / "scans" / name, (100 + 3000 * reflectance).astype("u2"), grid)

    for name, level in BRIGHTNESS.items():
        patches = (((5, 27), (5, 27), level * leaf), ((5, 17), (35, 47), level * leaf))
        record(name, paint(0.03, *patches))
    record("white", np.ones((3, 60, len(grid))))
    record("dark", np.zeros((2, 60, len(grid))))

    def run(keys, lab="id,N\na_1,1\na_2,2\nb_1,3\n", more="", **options):
        (tmp_path / "lab.csv").write_text(lab)
        (tmp_path / "dataset.yaml").write_text(
            f"cubes: {{labels: lab.csv, {keys}}}\ntarget: N\n{more}"
        )
        return load_dataset(tmp_path, **options)

    return run


def test_means_pixels_and_pictures(load, leaf, tmp_path):
    data = load(REFERENCES, pictures=tmp_path / "masks")
    view = data.views["spectra"]
    assert view.meta[["id", "group", "N"]].to_numpy().tolist() == [
        ["a_1", "a_1", 1],
        ["a_2", "a_2", 2],
        ["b_1", "b_1", 3],
    ]
    assert_allclose(view.values, np.outer(list(BRIGHTNESS.values()), leaf), atol=1e-3)
    assert data.pixels.meta.id.value_counts().to_dict() == dict.fromkeys(BRIGHTNESS, 20)
    assert [path.name for path in (tmp_path / "masks").iterdir()] == ["masks-1.png"]


def test_cubes_of_one_sample_share_a_group(load):
    data = load(f"{REFERENCES}, pattern: '{{id}}_*'", "id,N\na,1\nb,2\n", "exclude_samples: [b]")
    assert data.views["spectra"].meta.group.tolist() == ["a", "a"]
    assert set(data.pixels.meta.id) == {"a_1", "a_2"}


def test_separate_objects_are_grouped_as_the_lab_sheet_names_them(load):
    keys = f"{REFERENCES}, objects: separate, exclude_files: [a_2, b_1]"
    by_object = load(keys, "id,N\na_1-2,8\na_1-1,7\n").views["spectra"].meta
    assert (by_object.N.tolist(), by_object.group.tolist()) == ([7, 8], ["a_1-1", "a_1-2"])
    by_cube = load(keys).views["spectra"].meta
    assert (by_cube.N.tolist(), by_cube.group.tolist()) == ([1, 1], ["a_1", "a_1"])


@pytest.mark.parametrize(
    ("rows", "sampling", "each"),
    [
        ("tiles", Sampling(), 20),
        ("tiles", Sampling(tiles_per_object=3), 3),
        ("pixels", Sampling(), 20),
    ],
)
def test_tiles_and_pixels_keep_their_object(load, rows, sampling, each):
    meta = (
        load(f"{REFERENCES}, rows: {rows}, tile_size: 5", sampling=sampling).views["spectra"].meta
    )
    assert meta.id.is_unique
    assert meta.groupby(["group", "N"]).size().tolist() == [each] * 3


def test_two_lenses(load):
    views = "views: {near: {path: 'scans/*_1.hdr'}, far: {path: scans/a_2.raw, mask: all}}"
    data = load(f"{REFERENCES}, pattern: '{{id}}_*', {views}", "id,N\na,1\nb,2\n")
    groups = {name: view.meta.group.tolist() for name, view in data.views.items()}
    assert groups == {"near": ["a", "b"], "far": ["a"]}
    with pytest.raises(InputError, match="share no sample"):
        load(f"{REFERENCES}, {views}")


def test_each_cube_has_its_own_reference(load, tmp_path, write_cube, grid, leaf):
    for name, level in BRIGHTNESS.items():
        white = np.full((2, 60, len(grid)), 100 + 3000 * level, "u2")
        write_cube(tmp_path / "scans" / f"WHITEREF_{name}", white, grid)
    keys = "white: '{folder}/WHITEREF_{name}.hdr', dark: scans/dark.hdr, exclude_files: [white]"
    assert_allclose(load(keys).views["spectra"].values, [leaf] * 3, atol=2e-3)


def test_counts_are_used_only_when_called_counts(load):
    data = load("path: 'scans/*_?.hdr', quantity: counts")
    assert data.views["spectra"].quantity == "counts"
    assert any("not reflectance" in note for note in data.notes)


@pytest.mark.parametrize(
    ("keys", "more", "cause"),
    [
        ("path: scans", "", "holds counts, not reflectance"),
        ("quantity: reflectance", "", "holds counts, not reflectance"),
        ("path: nowhere/*.hdr", "", "no ENVI, NumPy"),
        ("white: ../white.hdr", "", "into the data set's folder"),
        ("whte: w.hdr", "", "'cubes.whte'; did you mean 'white'"),
        ("views: {a: {drak: d}}", "", "did you mean 'dark'"),
        ("white: '{nmae}_w.hdr'", "", "did you mean 'name'"),
        ("white: gone.hdr", "", "gone.hdr: no such file"),
        (f"{REFERENCES}, mask: vegitation", "", "did you mean 'vegetation'"),
        (f"{REFERENCES}, rows: tiles, tile_size: 30", "", "lower tile_size"),
        (f"{REFERENCES}, rows: tiles", "group: id", "would leak"),
    ],
)
def test_refusals(load, keys, more, cause):
    with pytest.raises(InputError, match=cause):
        load(keys, more=more)
