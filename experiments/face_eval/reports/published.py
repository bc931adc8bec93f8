"""Tables 4 to 8 of the FI-GAN paper, as printed. None of these figures was measured here."""

from face_eval.reports.page import Table

_YAWS = "90° 75° 60° 45° 30° 15°"
_TABLES = {
    "multipie_setting1": (4, _YAWS),
    "multipie_setting2": (5, _YAWS),
    "lfw": (6, "Accuracy AUC"),
    "cfp_ff": (7, "Accuracy AUC"),
    "cfp_fp": (7, "Accuracy AUC"),
    "ablations": (8, _YAWS),
}
_FULL_MODEL = "77.03 88.24 96.22 97.37 98.52 98.80"
_ROWS = {
    "multipie_setting1": {
        "Hassner et al.": "- - 44.81 74.68 89.59 96.78",
        "HPN": "29.82 47.57 61.24 72.77 78.26 86.23",
        "c-CNN Forest": "47.26 60.66 74.38 89.02 94.05 96.97",
        "TP-GAN": "64.03 84.10 92.93 98.58 99.85 99.78",
        "CAPG-GAN": "77.10 87.40 93.74 98.28 99.37 99.95",
        "Light CNN-29 alone": "9.00 32.35 73.30 97.45 98.80 99.78",
        "FI-GAN": "81.17 90.24 96.68 98.12 99.49 99.60",
    },
    "multipie_setting2": {
        "CPF": "- - 61.9 79.9 88.5 95.0",
        "DR-GAN": "- - 83.2 86.2 90.1 94.0",
        "FF-GAN": "61.2 77.2 85.2 89.7 92.5 94.6",
        "TP-GAN": "64.64 77.43 87.72 95.38 98.06 98.68",
        "CAPG-GAN": "66.05 83.05 90.63 97.33 99.56 99.82",
        "Light CNN-29 alone": "5.51 24.18 62.09 92.13 97.38 98.59",
        "FI-GAN": _FULL_MODEL,
    },
    "lfw": {
        "Hassner et al.": "93.6 88.4",
        "HPEN": "96.3 99.4",
        "FF-GAN": "96.4 99.5",
        "DR-GAN": "96.9 99.6",
        "FI-GAN": "98.3 99.6",
    },
    "cfp_ff": {
        "Sengupta et al.": "96.4 99.4",
        "DR-GAN": "97.1 -",
        "PIM": "99.4 99.9",
        "FI-GAN": "98.9 99.7",
    },
    "cfp_fp": {
        "Sengupta et al.": "84.9 93.0",
        "DR-GAN": "91.0 -",
        "PIM": "93.1 97.7",
        "FI-GAN": "94.2 98.9",
    },
    "ablations": {
        "w/o L_sym": "71.63 84.83 94.29 96.78 97.20 98.43",
        "w/o L_ip": "49.88 57.34 74.92 86.20 91.75 96.36",
        "w/o L_adv1 (D_i)": "70.62 84.21 94.79 95.64 97.29 98.19",
        "w/o L_feature": "65.57 78.28 91.71 94.62 96.87 98.52",
        "w/o G_fm": "62.33 75.92 88.24 93.74 96.54 98.69",
        "w/o D_f": "71.34 84.72 93.94 95.41 98.33 98.60",
        "FI-GAN (DB)": "75.39 86.32 95.34 97.23 98.76 98.42",
        "FI-GAN": _FULL_MODEL,
    },
}


def tables(name: str) -> list[Table]:
    """The paper's table for a protocol, or for `ablations`, if it has one."""
    if name not in _TABLES:
        return []
    number, columns = _TABLES[name]
    return [
        Table(
            f"Published, not measured here: Table {number} of Rong et al. 2020 (%)",
            ["As published", *columns.split()],
            [[method, *figures.split()] for method, figures in _ROWS[name].items()],
            "Their FI-GAN was trained on Multi-PIE, judged by its own training expert, "
            "Light CNN-29, and scored on the whole protocol.",
        )
    ]
