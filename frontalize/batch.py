"""Take photos, folders and videos through a frontalizer, with a line for each face in the log."""

import contextlib
import functools
import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from face_data.base import parallel, storage
from face_data.base.errors import PictureError, UserError
from frontalize import modes, outputs, results_log
from frontalize.inputs import InputOptions, Inputs
from frontalize.outputs import Mark, OutputFolder
from frontalize.pipeline import FACELESS, Frontalizer, Outcome
from frontalize.records import Record, failure_record, record_of
from frontalize.requests import Request
from frontalize.results import Result
from frontalize.results_log import ResultsLog

VERSION = 1  # Raise it when the same photo, model and options give another picture.


@dataclass(frozen=True)
class Style:
    """What a job makes of each result."""

    kind: str  # A picture replaces only one of its own kind.
    options: object  # Its `repr` is equal for equal pictures.
    render: Callable[[Result], np.ndarray]  # Called on many threads.
    # Is shown each result in order, with its input and output, even where that is up to date.
    watch: Callable[[Path, Path, Result], None] | None = None
    before_replacing: Callable[[], None] = lambda: None  # Called before an output is replaced.


class _Done(PictureError):
    """Stands in for a photo whose outputs are up to date."""

    def __init__(self, records: list[Record]) -> None:
        super().__init__("done", "")
        self.records = records


class _Rendered(NamedTuple):
    request: Request
    outcome: Outcome
    files: list[bytes]


class Job:
    def __init__(
        self, paths: Iterable[Path], output_dir: Path, options: InputOptions | None = None
    ) -> None:
        self.inputs = Inputs(paths, output_dir, options or InputOptions())
        self.folder = OutputFolder(output_dir, self.inputs.paths)
        if self.folder.is_input(log := output_dir / results_log.NAME):
            raise UserError(f"{log} would be overwritten; choose another output folder")

    @contextlib.contextmanager
    def started(self, frontalizer: Frontalizer, style: Style) -> Iterator[Run]:
        """In here, no other call writes to the folder."""
        with results_log.opened(self.folder.path) as log:
            yield Run(self.inputs, self.folder, log, frontalizer, style)


class Run:
    def __init__(
        self,
        inputs: Inputs,
        folder: OutputFolder,
        log: ResultsLog,
        frontalizer: Frontalizer,
        style: Style,
    ) -> None:
        self._inputs, self._folder, self._log = inputs, folder, log
        self._frontalizer, self._style = frontalizer, style
        self._marks: dict[int, Mark] = {}  # By the input's number.

    def __iter__(self) -> Iterator[Record]:
        """Write each face, and give its record once that is in the log."""
        outcomes = modes.outcomes(self._frontalizer, self._requests(), self._inputs.options)
        by_input = itertools.groupby(
            parallel.ordered_map(self._rendered, outcomes), lambda x: x.request.number
        )
        count = len(self._inputs.paths)
        for number, its in tqdm(by_input, "Frontalizing", count, unit=" files", disable=None):
            for record in self._records(number, its):
                self._log.add(record)
                yield record

    def _requests(self) -> Iterator[Request]:
        for request in self._inputs.requests():
            if request.number not in self._marks:
                self._marks[request.number] = self._mark(request)
            done = not self._inputs.options.same_person and self._up_to_date(request)
            yield replace(request, photo=_Done(done)) if done and not self._style.watch else request

    def _mark(self, request: Request) -> Mark:
        path, frontalizer = self._inputs[request.number][0], self._frontalizer
        content = storage.content_of(path) or os.urandom(8).hex()
        asked = replace(request, photo="", time_seconds=None, number=0)
        made_by = VERSION, frontalizer.fingerprint, frontalizer.pose.name, self._style.options
        joined_by = self._inputs.options.recogniser and self._inputs.options.recogniser.fingerprint
        if self._inputs.options.same_person:  # It is of all the inputs, and always made anew.
            return Mark(self._everyones, os.urandom(8).hex())
        owner = self._style.kind, os.path.realpath(path)
        return Mark(_digest(owner), _digest((content, asked, made_by, joined_by)))

    @functools.cached_property
    def _everyones(self) -> str:
        return _digest(sorted(map(os.path.realpath, self._inputs.paths)))

    def _target(self, request: Request, rank: int) -> Path:
        name, seconds = self._inputs[request.number][1], request.time_seconds
        name = name if seconds is None else name / f"{round(1000 * seconds):08d}ms"
        if request.person:
            name /= f"person{request.person + rank - 1}"
        elif self._inputs.options.same_person:
            name = Path(f"{name}-fused")
        elif rank > 1:
            name = Path(f"{name}-face{rank}")
        return self._folder.claim(name, owner=self._marks[request.number].owner)

    def _up_to_date(self, request: Request) -> list[Record]:
        """A request's records, if its outputs are all there. It reserves the first one's name."""
        records: list[Record] = []
        while True:
            target = self._target(request, len(records) + 1)
            mark, record = outputs.mark_of(target), self._log.get(self._name(target))
            if not (record and mark and mark[:2] == self._marks[request.number][:2]):
                return []
            source = self._inputs[request.number][0]
            records.append(record | {"input": str(source), "output": str(target)})
            if str(len(records)) == mark.faces:
                return records

    def _rendered(self, pair: tuple[Request, Outcome]) -> _Rendered:
        request, outcome = pair
        if isinstance(outcome, PictureError):
            return _Rendered(request, outcome, [])
        faces = 0 if request.more_people else request.person or len(outcome)
        mark = self._marks[request.number]._replace(faces=str(faces))
        try:
            files = [outputs.encode(self._style.render(result), mark) for result in outcome]
        except PictureError as error:
            return _Rendered(request, error, [])
        return _Rendered(request, outcome, files)

    def _records(self, number: int, rendered: Iterable[_Rendered]) -> Iterator[Record]:
        """One for each face of an input, and one if it has none or cannot be done to its end."""
        path, failure, faces = self._inputs[number][0], None, False
        for request, outcome, files in rendered:
            if isinstance(outcome, _Done):
                faces = True
                yield from outcome.records
            elif isinstance(outcome, PictureError):
                failure = failure if failure and failure.status not in FACELESS else outcome
            else:
                try:
                    yield from self._written(request, outcome, files)
                    faces = True
                except OSError as error:
                    failure = PictureError("unwritable", f"its output cannot be written: {error}")
        if failure and not (faces and failure.status in FACELESS):
            yield failure_record(path, failure)

    def _written(
        self, request: Request, results: list[Result], files: list[bytes]
    ) -> Iterator[Record]:
        path = self._inputs[request.number][0]
        done = self._style.watch and self._up_to_date(request)
        for rank, (result, content) in enumerate(zip(results, files, strict=True), 1):
            target = self._target(request, rank)
            if not done:
                if os.path.lexists(target):
                    self._style.before_replacing()
                self._folder.store(target, content)
            if self._style.watch:
                self._style.watch(path, target, result)
            record = record_of(result, path, target, self._name(target))
            if self._inputs.options.same_person:
                used = [str(self._inputs[number][0]) for number in result.used]
                record |= {"input": used[0], "inputs_used": used}
            yield record

    def _name(self, target: Path) -> str:
        return target.relative_to(self._folder.path).as_posix()


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
