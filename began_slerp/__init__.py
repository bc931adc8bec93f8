"""BEGAN with Slerp (Zulfikar, Santy, Dambekodi and Dash): frontal faces without pairs."""
