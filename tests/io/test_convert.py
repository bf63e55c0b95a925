import numpy as np

from phytospec import load_dataset, read_spectra
from phytospec.blueprint import BLUEPRINT
from phytospec.cli import main


def test_a_data_set_is_written_with_its_lab_values(tmp_path):
    folder = BLUEPRINT / "data/sets/pothos-twin"
    assert main(["convert", str(folder / "dataset.yaml"), "--out", str(tmp_path / "a.csv")]) == 0
    table, (view,) = read_spectra(tmp_path / "a.csv"), load_dataset(folder).views.values()
    shared = np.isin(table.wavelengths.round(3), view.wavelengths.round(3))
    np.testing.assert_allclose(table.values[:, shared], view.values)
    np.testing.assert_allclose(table.meta["chlorophyll"], view.meta["chlorophyll"])
