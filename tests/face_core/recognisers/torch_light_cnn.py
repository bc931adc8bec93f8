"""Light CNN-29 in PyTorch with random weights. Saves checkpoints, and outputs for given.npy."""

import argparse

import numpy as np
import torch
from torch.nn import functional

STAGES = (1, 48, 96), (2, 96, 192), (3, 192, 128), (4, 128, 128)


def forward(pictures, version, state):
    def weights(name, *shape):
        state[f"module.{name}.weight"] = torch.randn(shape) / (3 * np.prod(shape[1:])) ** 0.5
        state[f"module.{name}.bias"] = 0.1 * torch.randn(shape[0])
        return state[f"module.{name}.weight"], state[f"module.{name}.bias"]

    def mfm(x, name, channels, kernel):
        parameters = weights(f"{name}.filter", 2 * channels, x.shape[1], kernel, kernel)
        return torch.max(*functional.conv2d(x, *parameters, padding=kernel // 2).split(channels, 1))

    def pool(x):
        return functional.max_pool2d(x, 2) + (functional.avg_pool2d(x, 2) if version == 2 else 0)

    x = pool(mfm(pictures, "conv1", 48, 5))
    for stage, (blocks, into, out) in enumerate(STAGES, 1):
        for name in (f"block{stage}.{block}" for block in range(blocks)):
            x = x + mfm(mfm(x, f"{name}.conv1", into, 3), f"{name}.conv2", into, 3)
        x = mfm(mfm(x, f"group{stage}.conv_a", into, 1), f"group{stage}.conv", out, 3)
        x = x if stage == 3 else pool(x)
    weights("fc2", 10, 256)
    if version == 2:
        return x, functional.linear(x.flatten(1), *weights("fc", 256, 8192))
    both = functional.linear(x.flatten(1), *weights("fc.filter", 512, 8192))
    return x, torch.max(*both.split(256, 1))


torch.manual_seed(0)
grey = torch.tensor(np.load("given.npy") @ [0.299, 0.587, 0.114] / 255).float()[:, None]
for version in (1, 2):
    state = torch.nn.Module().state_dict()
    pool4, embedding = forward(grey, version, state)
    np.savez(f"v{version}.npz", pool4.permute(0, 2, 3, 1), embedding)
    content = {"epoch": 80, "arguments": argparse.Namespace(rate=0.1), "state_dict": state}
    torch.save(content, f"v{version}.pth.tar", _use_new_zipfile_serialization=version == 2)
