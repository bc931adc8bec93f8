from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="face-frontalization",
    version="0.4.0.dev0",
    description="Turn a photo of a turned head into a frontal face",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.14",
    packages=[
        *find_packages(include=["face_core*", "fi_gan*", "began_slerp*", "frontalize*"]),
        *find_packages("data"),
        *find_packages("experiments", include=["face_eval*"]),
    ],
    # One level down, so that installing never claims the names `data` and `experiments`.
    package_dir={"face_data": "data/face_data", "face_eval": "experiments/face_eval"},
    package_data={"": ["weights/*", "*.flags", "templates/*", "*.csv", "py.typed", "demo.jpg"]},
    include_package_data=False,
    # .ci/run installs each lower bound exactly, so each must be a version that exists.
    install_requires=[
        "absl-py>=2.5.1",
        "ai-edge-litert>=2.5.1",
        "array-record>=0.10; platform_system != 'Windows'",
        "av>=19.2",
        "filelock>=4.7",
        "importlib-resources>=7.1",  # tensorflow-datasets imports it without asking for it.
        "jinja2>=3.1.6",
        "joblib>=1.6",
        "keras>=3.16,<4",
        "lz4>=4.4.5",
        "matplotlib>=3.11.2",
        "mtcnn==1.0.0",  # Its networks and weight files are used directly.
        "numpy>=2.5.5,<2.6",  # TensorFlow 2.22 cannot be imported with NumPy 2.6.
        "opencv-python-headless>=5.1.0.95",
        "pi-heif>=1.4",
        "pillow>=13.1",
        "scikit-learn>=1.10",
        "scipy>=1.18.1",
        "tensorboard>=2.22",
        "tensorflow>=2.22.1,<3",
        "tensorflow-datasets>=4.9.10,<5",
        "tqdm>=4.70.2",
    ],
    extras_require={
        "train": ["face_recognition_models==0.3.0", "onnx>=1.24"],
        "mediapipe": ["mediapipe>=1.5"],
        "torch": ["torch>=2.16"],  # Only for the test that proves our Light CNN against it.
        "cuda": ["tensorflow[and-cuda]"],
        "dev": [
            "face-frontalization[train]",
            "build",
            "hypothesis",
            "import-linter>=2.18",
            "mypy",
            "pillow-heif",  # To write HEIC files.
            "pytest",
            "pytest-xdist",
            "ruff",
            "setuptools>=84.2.1",
            "types-tqdm",
        ],
    },
    entry_points={"console_scripts": ["frontalize=frontalize.__main__:main"]},
)
