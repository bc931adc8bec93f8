from dataclasses import replace
from types import SimpleNamespace

import pytest

from face_data import sample_portrait
from face_data.heads.labels import Geometry, HeadPose
from face_data.prepared.corpus import Row


@pytest.fixture(scope="session")
def four_kinds(tints):
    """A corpus with a studio pair, a frontal photo, a profile of that person, and a lone one."""
    frontal, profile = HeadPose(1, 1, 0), HeadPose(-85)
    rows = [
        Row("london/1", "front", "neutral", 1, head=frontal),
        Row("london/1", "left_profile", "neutral", -85, head=profile),
        Row("cfp/1", "frontal", "", 1, head=frontal),
        Row("cfp/1", "profile", "", -85, head=profile),
        Row("cfp/2", "profile", "", -85, head=profile),
        Row("lfw/Ann", "", "", 1, head=frontal),
    ]

    flow = sample_portrait.head().geometry.flow.copy()
    flow[:, 56:, 2] = 0  # The far ear is hidden.

    def heads(indices):
        return [
            replace(head, pose=rows[i].head, geometry=Geometry())
            if rows[i].head is profile
            else replace(head, pose=frontal, geometry=head.geometry._replace(flow=flow))
            for i, head in zip(indices, [sample_portrait.head()] * len(indices), strict=True)
        ]

    return SimpleNamespace(rows=rows, heads=heads, crops=tints.crops, fingerprints=[])
