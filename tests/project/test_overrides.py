import shutil

import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.errors import InputError
from phytospec.project.overrides import override_params, read_preset
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import load_paper, paper_names

LAYOUTS = [
    "a:\n  datasets: [x]  # note\n  seed: 0\n",
    "a:\n  datasets: []  # note\n  seed: 0\n",
    "a:\n  datasets:    # note\n  - x\n  seed: 0\n",  # as `dvc exp run -S` writes it
    "a:\n  datasets:\n    # note\n    - x  # another\n\n  seed: 0\n",
]


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize("datasets", [[], ["y", "it's: z"]])
def test_a_list_is_replaced_however_it_was_laid_out(text, datasets, tmp_path):
    (tmp_path / "params.yaml").write_text(text)
    override_params(tmp_path, {"a.datasets": datasets, "absent.seed": 1})
    assert read_yaml(tmp_path / "params.yaml") == {"a": {"datasets": datasets, "seed": 0}}


def test_a_new_key_is_added_and_an_unknown_one_is_refused_on_reading(tmp_path):
    shutil.copy(BLUEPRINT / "params.yaml", tmp_path)
    override_params(tmp_path, {"pothos.pipelines.mine": ["PLSCV"], "ramie.data.sed": 1})
    params = read_yaml(tmp_path / "params.yaml")
    assert load_paper("pothos", params).pipelines == {"mine": ["PLSCV"]}
    with pytest.raises(InputError, match=r"ramie\.data\.sed'; did you mean 'seed'"):
        load_paper("ramie", params)
    with pytest.raises(InputError, match="seed is a value"):
        override_params(tmp_path, {"ramie.data.seed.first": 1})


@pytest.mark.parametrize("preset", read_yaml(BLUEPRINT / "presets.yaml"))
def test_every_preset_gives_valid_parameters_and_known_data(preset, tmp_path):
    shutil.copy(BLUEPRINT / "params.yaml", tmp_path)
    override_params(tmp_path, read_preset(BLUEPRINT, preset))
    for name in paper_names():
        for dataset in load_paper(name, read_yaml(tmp_path / "params.yaml")).datasets:
            assert (BLUEPRINT / "data/sets" / dataset / "dataset.yaml").exists()
