import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat
from scipy.spatial import ConvexHull

from phytospec.cli import main
from phytospec.datasets.cubes import load_cubes
from phytospec.datasets.description import CubeKeys
from phytospec.datasets.load import load_dataset
from phytospec.datasets.sampling import Sampling
from phytospec.errors import InputError
from phytospec.imaging import automatic_mask, open_cube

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
    ],
)
def test_refusals(load, keys, more, cause):
    with pytest.raises(InputError, match=cause):
        load(keys, more=more)


def test_pixels_of_tiles_lie_in_their_tiles(tmp_path, grid):
    position = np.arange(40 * 60.0).reshape(40, 60, 1)
    np.savez(tmp_path / "a", cube=position + 0 * grid, wavelengths=grid)
    keys = CubeKeys(mask="all", rows="tiles", tile_size=5, band_axis="last")
    pixels = load_cubes(keys, tmp_path, Sampling()).pixels
    lines, samples = np.divmod(pixels.values[:, 0].astype(int), 60)
    corners = zip(lines // 5 * 5, samples // 5 * 5, strict=True)
    assert pixels.meta.id.tolist() == [f"a:{line}:{sample}" for line, sample in corners]
    assert len(pixels) == 20


def test_one_message_names_every_cube_without_a_mask(tmp_path, paint, leaf, capsys):
    blanks = [f"blank{n}" for n in range(10)]
    for name in blanks:
        savemat(tmp_path / f"{name}.mat", {"cube": paint(0.03)})
    savemat(tmp_path / "leaf.mat", {"cube": paint(0.03, ((5, 27), (5, 27), leaf))})
    assert main(["inspect", str(tmp_path), "--masks", str(tmp_path / "masks")]) == 1
    assert f"no mask for {', '.join(blanks)}: no object stands out" in capsys.readouterr().err
    assert (tmp_path / "masks/masks-1.png").read_bytes().startswith(b"\x89PNG")


def test_exports_beside_envi_cubes_are_not_more_samples(load, tmp_path, paint):
    np.save(tmp_path / "scans/a_1.npy", paint(0.03))
    assert load(REFERENCES).views["spectra"].meta.id.tolist() == list(BRIGHTNESS)


def test_a_damaged_array_is_named_and_can_be_left_out(load, tmp_path, paint, grid, leaf):
    (tmp_path / "arrays").mkdir()
    for name in BRIGHTNESS:
        np.save(tmp_path / "arrays" / name, paint(0.03, ((5, 27), (5, 27), leaf)))
    (tmp_path / "arrays/a_2.npy").write_bytes(b"\x93NUM")
    keys = f"path: arrays, band_axis: last, wavelengths: [{grid[0]}, {grid[-1]}]"
    with pytest.raises(InputError, match=r"a_2\.npy: .* cut short"):
        load(keys)
    view = load(f"{keys}, exclude_files: [a_2]").views["spectra"]
    assert_allclose(view.wavelengths, grid)
    assert_allclose(view.values, [leaf] * 2, atol=1e-3)


def test_the_seeds_load_as_published(mirror):
    folder = mirror / "seeds"
    keys = CubeKeys(labels="oil.xlsx")
    seeds = load_cubes(keys, folder, Sampling()).views["spectra"]
    assert (seeds.values.shape, seeds.quantity) == ((56, 256), "counts")
    assert_allclose(seeds.wavelengths[0], 930.789605)
    masks = [automatic_mask(open_cube(folder / f"{name}.npy"), True) for name in seeds.meta.id]
    assert [mask.labels.max() for mask in masks] == [1] * 56
    # These seeds are convex, and a mask that leaves out a flank is not.
    for mask in masks:
        assert mask.labels.sum() > 0.97 * ConvexHull(np.argwhere(mask.labels)).volume


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_a_cube_is_plotted_in_the_format_named(tmp_path, paint, name, start):
    savemat(tmp_path / "a.mat", {"cube": paint(0.03)})
    assert main(["inspect", str(tmp_path / "a.mat"), "--plot", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_arrays_on_two_scales_are_refused(tmp_path, paint, leaf):
    for name, factor in (("a.mat", 1), ("b.mat", 100)):
        savemat(tmp_path / name, {"cube": factor * paint(leaf)})
    with pytest.raises(InputError, match="one scale"):
        load_cubes(CubeKeys(mask="all"), tmp_path, Sampling())
