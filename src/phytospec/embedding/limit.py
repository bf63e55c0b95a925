"""The size limit of methods that hold a number for every pair of spectra."""

from phytospec.errors import InputError

MAX_SAMPLES = 5_000  # 200 MB a matrix


def check_size(n_samples: int, method: str) -> None:
    """Refuse too many spectra, before any memory is taken."""
    if n_samples > MAX_SAMPLES:
        raise InputError(
            f"{method} compares every pair of spectra and takes at most {MAX_SAMPLES:,}, "
            f"not {n_samples:,}; average the replicates or use a subset"
        )
