"""FI-GAN as published: Tables 1 to 3 and Eqs. 1 to 8."""
