"""Turn a twin, a public set or a user's files into the form that every study reads."""

from phytospec.datasets.load import load_dataset
from phytospec.datasets.store import save_dataset
from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import configured_study, dataset_folder, usable_cases
from phytospec.pipeline.provenance import resumable


def run(name: str, dataset: str) -> None:
    study = configured_study(name)
    target = layout.work_folder(name, dataset) / "data"
    with resumable(f"prepare-{name}", dataset), replacing(target) as folder:
        masks = folder.with_name("masks")
        data = load_dataset(dataset_folder(dataset), study.data, pictures=masks)
        for note in data.notes:
            print(note)
        usable_cases(study, data)
        save_dataset(data, folder)
        if masks.exists():
            masks.rename(folder / "masks")
