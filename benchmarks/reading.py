"""Time `read_spectra` on generated tables and ASD files, in CPU seconds, best of three."""

import struct
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.io import read_spectra


def random_table(n_samples: int, n_bands: int) -> pd.DataFrame:
    values = np.random.default_rng(0).uniform(0, 0.5, (n_samples, n_bands)).round(6)
    ids = pd.Index([f"leaf{n}" for n in range(n_samples)], name="id")
    return pd.DataFrame(values, ids, [str(350 + band) for band in range(n_bands)])


def write_asd_files(folder: Path, table: pd.DataFrame) -> None:
    header = bytearray(b"as7".ljust(484, b"\0"))
    struct.pack_into("<ffB4xH", header, 191, 350, 1, 2, table.shape[1])
    reference = struct.pack("<h16xH", -1, 0) + np.ones(table.shape[1]).tobytes()
    folder.mkdir()
    for name, values in zip(table.index, table.to_numpy(), strict=True):
        (folder / f"{name}.asd").write_bytes(header + values.tobytes() + reference)


def seconds_to_read(path: Path) -> float:
    start = time.process_time()
    read_spectra(path)
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        random_table(276, 2001).to_csv(folder / "276x2001.csv")
        random_table(5000, 2151).to_csv(folder / "5000x2151.csv")
        random_table(276, 2001).to_excel(folder / "276x2001.xlsx")
        write_asd_files(folder / "1000-asd-files", random_table(1000, 2151))
        for path in sorted(folder.iterdir()):
            print(f"{path.name:<16}{min(seconds_to_read(path) for _ in range(3)):6.2f} s")


if __name__ == "__main__":
    main()
