"""FI-GAN (Rong, Zhang and Lin 2020), and the warp generator that extends it."""
