"""The paper's Table 8. Each flag file here is one variant."""
