import shutil

import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.errors import InputError
from phytospec.project.overrides import override_params, read_preset
from phytospec.studies.catalogue import STUDIES, load_study, read_yaml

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


def test_an_unknown_key_is_refused(tmp_path):
    (tmp_path / "params.yaml").write_text(LAYOUTS[0])
    with pytest.raises(InputError, match=r"no key a\.sed"):
        override_params(tmp_path, {"a.sed": 1})


@pytest.mark.parametrize("preset", read_yaml(BLUEPRINT / "presets.yaml"))
def test_every_preset_gives_valid_parameters_and_known_data(preset, tmp_path):
    shutil.copy(BLUEPRINT / "params.yaml", tmp_path)
    override_params(tmp_path, read_preset(BLUEPRINT, preset))
    for name in STUDIES:
        for dataset in load_study(name, read_yaml(tmp_path / "params.yaml")).datasets:
            assert (BLUEPRINT / "data/sets" / dataset / "dataset.yaml").exists()
