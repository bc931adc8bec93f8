"""Which cases there are."""

import re
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import material, training, using
from .measure import call, command, ratio

GROUPS: tuple[str, ...] = ("start_up", "smoke", "frontalize", "prepare", "steps", "baseline_step")
GROUPS += ("normalization", "inference", "fitting", "evaluate")


@dataclass(frozen=True)
class Suite:
    scratch: Path
    photos: Path
    count: int
    london: Path | None
    lfw: Path | None
    baseline: Path | None
    judge: str

    def start_up(self) -> None:
        command("frontalize --help", "-m", "frontalize", "--help")
        photo, times = self._folder(1), []
        for _ in range(3):
            ours = command("frontalize, one photo", "-m", "frontalize", photo, self._output())
            times.append(
                (ours.seconds, command("import tensorflow", "-c", "import tensorflow").seconds)
            )
        ratio("one photo against that", statistics.median(a / b for a, b in times))
        export = self._new()
        command("fi_gan.export", "-m", "fi_gan.export", "--shipped", f"--output_dir={export}")
        for precision in ("auto", "float32"):
            flags = f"--model={export}", f"--precision={precision}", self._output()
            command(f"one photo with that export, {precision}", "-m", "frontalize", photo, *flags)

    def smoke(self) -> None:
        for method in ("fi_gan", "began_slerp"):
            run = f"--workdir={self._new()}"
            command(
                f"{method}.train --preset=smoke", "-m", f"{method}.train", "--preset=smoke", run
            )
            command(f"{method}.export, of that", "-m", f"{method}.export", run, self._output())

    def frontalize(self) -> None:
        small = self._folder(self.count)
        for count in (self.count, 10 * self.count):
            command(
                f"command, {count} photos", "-m", "frontalize", self._folder(count), self._output()
            )
        faces = call("Python, small photos, faces", using.frontalizing, small, "face", lean=True)
        call("the same, portraits", using.frontalizing, small, "head", lean=True)
        mixed = material.mixed(small, self.scratch / "mixed")
        awkward = call("a mixed folder, faces", using.frontalizing, mixed, "face", lean=True)
        ratio("against the clean one", awkward["ms in a folder"] / faces["ms in a folder"])
        stock = call("stock mtcnn's detection", using.stock, self._folder(40))
        ratio("a folder of faces against that", stock["ms a photo"] / faces["ms in a folder"])
        for title, side in (("a close face", 3000), ("a distant face", 600)):
            large = material.phone_photos(small, self.scratch / title, side)
            theirs = call(f"12 megapixels, {title}", using.frontalizing, large, "head", lean=True)
            ratio(
                "against a small photo's face", theirs["ms in a folder"] / faces["ms in a folder"]
            )
        for length in (12, 120):
            clip = material.video(small, self.scratch / f"{length}.mp4", length)
            command(f"command, {length} s of 720p video", "-m", "frontalize", clip, self._output())

    def prepare(self) -> None:
        for count in (self.count, 10 * self.count):
            prepared = self._prepared(count)
        call("Python", using.preparing, self._folder(self.count), self._new())
        for count in (10 * self.count, 100 * self.count):
            source = material.like_celeba(self.photos, self.scratch / f"celeba{count}", count)
            flags = "--dataset=celeba", "--crop=celeba", f"--source={source}", self._output()
            command(f"prepare without detection, {count}", "-m", "face_data.prepare", *flags)
        call("the warp preset's input pipeline, one core", training.pipeline, prepared, 1)
        call("the same on two", training.pipeline, prepared, 2)
        for count in (75_000, 750_000):
            call(f"choosing pairs among {count} faces", training.planning, count)

    def baseline_step(self) -> None:
        ours = call("paper, Light CNN-29, 12", training.paper_step, "auto")
        self._against_baseline("train", ours["ms a step"])

    def steps(self) -> None:
        (rate, *_) = call("one large convolution, as a ceiling", training.ceiling).values()
        call("the loop around an empty step", training.empty_loop, self._new())
        data = self._prepared(self.count)
        for method, preset in (("fi_gan", "paper"), ("fi_gan", "warp"), ("began_slerp", "small")):
            size = 12 if preset == "paper" else 16
            step = call(f"{method} {preset}, {size}", training.step, method, preset, size, data)
            ratio(
                "against that ceiling", step["ms a step"] / 1000 / (step[training.BILLIONS] / rate)
            )
            flags = f"--preset={preset}", f"--batch_size={size}", "--steps=5", f"--data={data}"
            command(
                "its command, 5 steps", "-m", f"{method}.train", *flags, f"--workdir={self._new()}"
            )

    def normalization(self) -> None:
        data = self._prepared(self.count)
        for preset, size in (("paper", 12), ("warp", 16)):
            fused = call(f"{preset}, {size}, fused", training.step, "fi_gan", preset, size, data)
            plain = call("with Keras's layer", training.unfused_step, preset, size, data)
            ratio("Keras's against ours", plain["ms a step"] / fused["ms a step"])

    def inference(self) -> None:
        ours = call("the paper's generator, 12 faces", training.paper_inference)
        self._against_baseline("infer", min(ours["ms"], ours["ms in int8"]))

    def fitting(self) -> None:
        photos = self._folder(4)
        for fit, precision in (("paper", "auto"), ("fast", "auto"), ("fast", "float32")):
            call(f"Python, {fit} fit, {precision}", using.fitting, photos, fit, precision)
        for count in (1, 10):
            arguments = "-m", "began_slerp.interpolate", self._folder(count), self._output()
            command(f"interpolate, {count} photos", *arguments)

    def evaluate(self) -> None:
        for protocol, source in (("london", self.london), ("lfw", self.lfw)):
            if source:
                flags = f"--protocol={protocol}", f"--source={source}", f"--judge={self.judge}"
                arguments = "-m", "face_eval.evaluate", *flags, f"--cache={self._new() / 'cache'}"
                first = command(f"command, {protocol}", *arguments, self._output())
                second = command("again, with its cache", *arguments, self._output())
                ratio("the second against the first", second.seconds / first.seconds)
        if self.london:
            call("Python, london", using.evaluating, self.london, self._new(), self.judge)

    def _against_baseline(self, task: str, milliseconds: float) -> None:
        if self.baseline:
            printed = command(
                "the baseline's process", self.baseline, "--mode=tuned", f"--task={task}"
            ).printed
            theirs = float(re.findall(r"([\d.]+) ms", printed)[-1])
            ratio(f"against its {theirs:.0f} ms", theirs / milliseconds)

    def _prepared(self, count: int) -> Path:
        if not (folder := self.scratch / f"prepared{count}").exists():
            flags = "--dataset=folder", f"--source={self._folder(count)}", f"--output_dir={folder}"
            command(f"prepare, {count} photos", "-m", "face_data.prepare", *flags)
        return folder

    def _folder(self, count: int) -> Path:
        return material.links(self.photos, self.scratch / f"photos{count}", count)

    def _new(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def _output(self) -> str:
        return f"--output_dir={self._new()}"
