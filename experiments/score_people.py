"""Score fusion and tracking on the London Set. docs/model-cards.md has the method.

python experiments/score_people.py --london=DIR --people=LIST --judge=FILE
"""

import itertools
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from absl import flags

import frontalize
from face_data.base import cli, parallel, quiet_import
from face_data.datasets import people, registry
from face_data.media import images
from frontalize.fusion import Views
from frontalize.requests import Request

flags.DEFINE_string("london", None, "That data set's folder.", required=True)
flags.DEFINE_string("people", None, "A CSV file (dataset, person) of whom to score.", required=True)
flags.DEFINE_string("judge", None, "The recogniser.", required=True)
flags.DEFINE_integer("clips", 20, "How many clips to build.")
flags.DEFINE_integer("seed", 0, "Decides the clips.")
FLAGS = flags.FLAGS

Photos = dict[str, dict[tuple[str, float], Path]]  # By person, and by session and yaw.
_YAWS = -90, -45, 0, 45, 90
_MIXES = (-90, 90), (-45, 45), (-45, 90), (45, 90), (-90, 45, 90), (-90, -45, 45, 90)
_SECONDS, _RATE, _SIZE = 4, 25, (1280, 720)


def score_fusion(frontalizer: frontalize.Frontalizer, photos: Photos, judge: Any) -> None:
    def embedded(result: frontalize.Result) -> np.ndarray:
        portrait = result.portrait(background="grey")
        return judge.embedding(portrait, frontalizer.finder(portrait, centred=True).picture_points)

    def of_session(key: tuple[str, str]) -> dict[tuple[int, ...], np.ndarray]:
        requests = [Request(photos[key[0]][key[1], yaw], number=yaw) for yaw in _YAWS if yaw]
        found = {x.number: y[0] for x, y in frontalizer.find(requests) if isinstance(y, list)}
        results = {x.used[0]: x for x in frontalizer.results([*found.values()])}
        embeddings = {(yaw,): embedded(result) for yaw, result in results.items()}
        for mix in _MIXES:
            views = Views()
            for yaw in mix:
                views.add(found[yaw])
            embeddings[mix] = embedded(views.fused(lambda x: results[x.number]) or results[mix[0]])  # type: ignore[index]
        return embeddings  # type: ignore[return-value]

    fronts = [images.read(own["neutral", 0]) for own in photos.values()]
    gallery = np.array([judge.embedding(x, frontalizer.finder(x).picture_points) for x in fronts])
    sessions = list(
        parallel.ordered_map(of_session, itertools.product(photos, ("neutral", "smiling")))
    )
    own = np.arange(len(sessions)) // 2
    for mix in sessions[0]:
        cosines = np.array([session[mix] for session in sessions]) @ gallery.T
        rank1, mean = 100 * np.mean(cosines.argmax(1) == own), cosines[range(len(own)), own].mean()
        print(f"Views at {mix}: rank-1 {rank1:.1f}, cosine {mean:.3f}", flush=True)


def write_clip(path: Path, cast: list[list[np.ndarray]], random: np.random.Generator) -> np.ndarray:
    """Three people walk and turn, and two of them cross. Returns their faces' places by frame."""
    wall = cv2.resize(random.integers(40, 220, (6, 10, 3), np.uint8), _SIZE)
    progress = np.linspace(0, 1, _SECONDS * _RATE)[:, None]
    starts = np.column_stack([[200, 1080, random.uniform(300, 980)], random.uniform(250, 470, 3)])
    ends = np.column_stack([[1080, 200, random.uniform(200, 1080)], random.uniform(250, 470, 3)])
    places = starts + progress[..., None] * (ends - starts)
    sides, phases = random.integers(220, 380, 3), random.uniform(0, 6, 3)
    turns = np.rint(2 + 2.4 * np.sin(5 * progress + phases)).astype(int)
    with av.open(str(path), "w") as video:
        stream = video.add_stream("libx264", _RATE, {"preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = _SIZE
        for middles, views in zip(places, turns, strict=True):
            frame = wall.astype(np.uint8)
            for who in np.argsort(sides):  # The largest is nearest.
                picture = cv2.resize(cast[who][views[who]], (sides[who],) * 2)
                left, top = (middles[who] - sides[who] / 2).astype(int)
                region = frame[top : top + sides[who], left : left + sides[who]]
                np.copyto(region, picture[..., :3], where=picture[..., 3:] > 128)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        video.mux(stream.encode())
    return places


def score_tracking(frontalizer: frontalize.Frontalizer, photos: Photos, folder: Path) -> None:
    random, right, spent = np.random.default_rng(FLAGS.seed), 0, 0.0
    for number in range(FLAGS.clips):
        chosen = random.choice(list(photos), 3, replace=False)
        cast = [[_cut_out(photos[x]["neutral", yaw]) for yaw in _YAWS] for x in chosen]
        places = write_clip(path := folder / f"{number}.mp4", cast, random)
        start = time.perf_counter()
        tracks = [x.track for x in frontalize.per_person(path, frontalizer=frontalizer) if x.track]
        spent += time.perf_counter() - start
        followed = [_followed(x.times_seconds, x.boxes, places) for x in tracks]
        if sorted(map(sorted, followed)) == [[0], [1], [2]]:
            right += 1
        else:
            print(f"Clip {number}: its tracks follow {followed}", flush=True)
    print(f"{right} of {FLAGS.clips} clips have one track for each person and no swap")
    print(f"A second of video takes {spent / FLAGS.clips / _SECONDS:.2f} s")


def _followed(times: Any, boxes: Any, places: np.ndarray) -> set[int]:
    """Whom a track's boxes were on, where that is beyond doubt."""
    middles = np.reshape(boxes, (-1, 1, 2, 2)).mean(2)
    distances = np.linalg.norm(
        places[np.rint(np.multiply(times, _RATE)).astype(int)] - middles, axis=-1
    )
    nearest, second, _ = np.sort(distances, 1).T
    return set(distances.argmin(1)[second - nearest > 80].tolist())


def _cut_out(path: Path) -> np.ndarray:
    """RGBA, without the studio's pale wall."""
    photo = images.read(path)
    wall = np.median(photo[:20, :20], (0, 1))
    labels = cv2.connectedComponents((np.abs(photo - wall).max(-1) < 25).view(np.uint8))[1]
    return np.dstack([photo, ~np.isin(labels, labels[5, [5, -5]]) * np.uint8(255)])


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_core.recognisers import judges

    labels, photos = registry.scan("london", cli.path(FLAGS.london))[0], defaultdict[str, Any](dict)
    chosen = people.listed(cli.path(FLAGS.people), "london", {x.person for x in labels.values()})
    for path, label in labels.items():
        if label.person in chosen:
            photos[label.person][label.session, label.yaw_degrees] = path
    frontalizer = frontalize.load()
    score_fusion(frontalizer, photos, judges.load(FLAGS.judge))
    with tempfile.TemporaryDirectory() as folder:
        score_tracking(frontalizer, photos, Path(folder))


if __name__ == "__main__":
    cli.run(main)
