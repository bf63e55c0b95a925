"""Start a calibration from other campaigns' leaves, or from an earlier model."""
