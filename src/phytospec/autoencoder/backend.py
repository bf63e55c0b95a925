"""TensorFlow and Keras, imported without their log lines and set to one thread."""

import os
from contextlib import suppress

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# XLA does the training, so oneDNN would add nothing but a notice that no log level hides.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Unrolled loops take nearly twice as long to compile, and run no faster.
os.environ.setdefault("XLA_FLAGS", "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

import keras
import tensorflow as tf

# A program that has already used TensorFlow keeps its own thread counts.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

# Each depth and batch size is traced once, which TensorFlow takes for a mistake.
tf.get_logger().addFilter(lambda record: "tf.function retracing" not in record.getMessage())

__all__ = ["keras", "tf"]
