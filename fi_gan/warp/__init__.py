"""The warp preset, which is this project's own and not part of the paper."""
