"""A one-dimensional convolutional autoencoder. TensorFlow is loaded when it is first needed."""

from phytospec.autoencoder._estimator import ConvAutoencoder

__all__ = ["ConvAutoencoder"]
