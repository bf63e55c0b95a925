"""A one-dimensional convolutional autoencoder. TensorFlow is loaded when it is first needed."""

from phytospec.autoencoder.estimator import ConvAutoencoder

__all__ = ["ConvAutoencoder"]
