"""Pictures to tensors: decoding, detection, alignment, yaw, synthesis and data sets."""
