"""Train the autoencoder at every depth on the pixels that each fold may see."""

from typing import cast

from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import resumable
from phytospec.studies.eggplant import Eggplant
from phytospec.studies.eggplant_encoding import encode_folds


def run(name: str, dataset: str) -> None:
    study, _, cases = prepared(name, dataset)
    eggplant = cast(Eggplant, study)
    folds = [(case, fold) for case in cases for fold in study.folds(case)]
    target = layout.work_folder(name, dataset) / "encodings"
    with resumable(f"autoencode-{name}", dataset), replacing(target) as folder:
        encode_folds(eggplant.autoencoder, folds).save(folder)
