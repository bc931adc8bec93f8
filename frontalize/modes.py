"""From a job's requests to their outcomes: face by face, for each person, or as one person."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from face_data.base.errors import PictureError
from frontalize.fusion import Views
from frontalize.inputs import InputOptions
from frontalize.pipeline import Frontalizer, Outcome, implausible
from frontalize.requests import Request

Outcomes = Iterator[tuple[Request, Outcome]]


def outcomes(
    frontalizer: Frontalizer, requests: Iterable[Request], options: InputOptions
) -> Outcomes:
    if options.same_person:
        yield from _as_one_person(frontalizer, requests)
        return
    for tracked, group in itertools.groupby(requests, _is_tracked):
        if tracked:
            for request in group:
                yield from _for_each_person(frontalizer, request, options)
        else:
            yield from frontalizer.stream(group)


def _is_tracked(request: Request) -> bool:
    return bool(request.person) and not isinstance(request.photo, PictureError)


def _for_each_person(frontalizer: Frontalizer, request: Request, options: InputOptions) -> Outcomes:
    from frontalize import people  # It imports SciPy, which takes as long as a portrait.

    waiting, number, failure = None, 0, None
    try:
        for result in people.in_video(frontalizer, Path(str(request.photo)), options.recogniser):
            if waiting:
                yield replace(request, person=number, more_people=True), [waiting]
            waiting, number = result, number + 1
    except PictureError as error:
        failure = error
    if waiting:
        yield replace(request, person=number, more_people=bool(failure)), [waiting]
    if failure or not waiting:
        yield request, failure or PictureError("no_face", "no face found")


def _as_one_person(frontalizer: Frontalizer, requests: Iterable[Request]) -> Outcomes:
    """The failures, and then the portrait as the outcome of the first input that had a face."""
    views, first = Views(), None
    for _, of_input in itertools.groupby(frontalizer.find(requests), lambda x: x[0].number):
        failed, found_any = None, False
        for request, found in of_input:
            if isinstance(found, PictureError):
                failed = request, found
            else:
                views.add(found[0])
                first, found_any = first or request, True
        if failed and not (found_any and failed[1].status == "no_face"):
            yield failed
    if first:
        result = views.fused(frontalizer.plausible_result)
        yield replace(first, time_seconds=None), [result] if result else implausible()
