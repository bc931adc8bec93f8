from pathlib import Path

from setuptools import setup

setup(
    name="face-frontalization",
    version="0.1.0",
    description="Turn a photo of a turned head into a frontal face",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=["face_data", "face_core", "fi_gan", "began_slerp", "frontalize"],
    # One level down, so that installing never claims the name `data`.
    package_dir={"face_data": "data/face_data"},
    package_data={"": ["weights/*"]},
    include_package_data=False,
    install_requires=[
        "absl-py>=2.1",
        "array-record>=0.8; platform_system != 'Windows'",
        "importlib-resources",  # tensorflow-datasets imports it without asking for it.
        "joblib>=1.4",
        "keras>=3.16,<4",
        "matplotlib>=3.9",
        "mtcnn==1.0.0",  # Its networks and weight files are used directly.
        "numpy>=2.2",
        "opencv-python-headless>=4.10",
        "pillow>=11",
        "tensorboard>=2.22",
        "tensorflow>=2.22,<3",
        "tensorflow-datasets>=4.9.10,<5",
        "tqdm>=4.66",
    ],
    extras_require={
        "train": ["face_recognition_models==0.3.0"],
        "cuda": ["tensorflow[and-cuda]"],
        "dev": [
            "face-frontalization[train]",
            "build",
            "mypy",
            "pytest",
            "ruff",
            "setuptools>=77",
            "types-tqdm",
        ],
    },
    entry_points={"console_scripts": ["frontalize=frontalize.__main__:main"]},
)
