"""``partwhole predict``."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from partwhole.cli.answers import COLUMNS, Row, as_row, keep_unfinished, save, show, tally
from partwhole.cli.inputs import Photograph, find_problems, note, note_marks, photographs
from partwhole.cli.outputs import check_folder, check_table, unused_name
from partwhole.core.errors import InputError
from partwhole.core.parallel import workers
from partwhole.data.annotations import Annotations, load_annotations
from partwhole.data.folders import left_out, list_files, plain_name
from partwhole.models import (
    PartFindingClassifier,
    PartMatchingClassifier,
    PretrainedClassifier,
    load_model,
)
from partwhole.models.storage import Classifier

FIRST_BATCH = 32  # small, so that the first answers come soon
AT_ONCE = 192  # images whose features are in memory together
FEW = 16  # so many are done sooner than a worker has started


def _are_few(photos: Sequence[Photograph]) -> bool:
    return len(photos) <= FEW


def _expand(name: str) -> list[str]:
    """The names of a folder's images. A file, or a folder that has none, stands for itself."""
    if not os.path.isdir(name):
        return [name]
    images, others = list_files(Path(name))
    if others:
        note(f"{name}: {left_out(others)}")
    return [str(image) for image in images] or [name]


def _annotations_for(
    model: Classifier, model_file: Path, source: Path | None
) -> Annotations | None:
    needs_points = isinstance(model, PartMatchingClassifier)
    if source is None:
        if needs_points:
            raise InputError(f"{model_file}: this model needs boxes and points; pass --annotations")
        return None
    if not isinstance(model, PartMatchingClassifier | PartFindingClassifier):
        raise InputError(f"{model_file}: this model uses no annotations; leave out --annotations")
    annotations = load_annotations(source)
    if not annotations.part_names and needs_points:
        raise InputError(f'{source}: this model needs points, and no category has "keypoints"')
    if annotations.part_names and model.part_names:
        return annotations.for_parts(model.part_names)
    return annotations


def _labelled(model: Classifier, photos: Sequence[Photograph]) -> list[Row]:
    """The model's answers. If it refuses the batch, each image is tried alone."""
    if not photos:
        return []
    try:
        answers = model.answer([photo.as_input() for photo in photos])
    except (InputError, MemoryError) as error:
        if len(photos) == 1:
            cause = "there is not enough memory for it" if isinstance(error, MemoryError) else error
            return [{"error": f"{photos[0].name}: {cause}"}]
        return [row for photo in photos for row in _labelled(model, [photo])]
    return list(map(as_row, answers))


def _rows(model: Classifier, photos: Sequence[Photograph]) -> list[Row]:
    problems = find_problems(photos)
    usable = [photo for photo, problem in zip(photos, problems, strict=True) if not problem]
    labelled = iter(_labelled(model, usable))
    return [
        {"image": photo.name} | ({"error": problem} if problem else next(labelled))
        for photo, problem in zip(photos, problems, strict=True)
    ]


def _batches(photos: Sequence[Photograph]) -> Iterator[Sequence[Photograph]]:
    """Each is twice as long as the last, up to ``AT_ONCE``."""
    start = 0
    size = min(FIRST_BATCH, AT_ONCE)
    while start < len(photos):
        yield photos[start : start + size]
        start += size
        size = min(2 * size, AT_ONCE)


def _label(
    model: Classifier,
    photos: Sequence[Photograph],
    table: Path | None,
    as_json: bool,
    writes_files: bool,
) -> list[Row]:
    """Print each row as it comes. If anything stops the run, ``table`` keeps the finished ones."""
    rows: list[Row] = []
    try:
        with tqdm(
            desc="labelling", total=len(photos), unit="image", disable=_are_few(photos)
        ) as bar:
            for batch in _batches(photos):
                finished = _rows(model, batch)
                rows += finished
                bar.update(len(batch))
                show(finished, only_errors=as_json, outlive_reader=writes_files)
    except BaseException:
        if table is not None and rows:
            keep_unfinished(table, rows, len(photos))
        raise
    return rows


def _explain(model: Classifier, photos: Sequence[Photograph], folder: Path) -> None:
    from partwhole.plots.explanations import save_explanation  # slow to import

    for photo in tqdm(photos, desc="drawing explanations", unit="image", disable=_are_few(photos)):
        path = photo.file.path
        target = unused_name(folder, path.stem, ".png")
        save_explanation(model.explain(photo.as_input()), plain_name(path.name), target)


def predict(
    model_file: Path,
    images: Sequence[str],
    annotations: Path | None = None,
    explain: Path | None = None,
    table: Path | None = None,
    as_json: bool = False,
    network: str | None = None,
) -> list[Row]:
    """Print an answer for each image, and for each image below a folder, in the order given.

    An answer is ``{image, label, confidence, familiar, runner_up, decision}``, or
    ``{image, error}``. ``table`` gets them as CSV. ``network`` says where a pretrained model's
    network is.
    """
    if table is not None:
        check_table(table, COLUMNS)
    if explain is not None:
        check_folder(explain)
    model = load_model(model_file, network)
    marks = _annotations_for(model, model_file, annotations)
    names = [name for given in images for name in _expand(given)]
    photos = photographs(names, marks, points_needed=isinstance(model, PartMatchingClassifier))
    if marks is not None:
        note_marks(photos)

    has_threads = isinstance(model, PretrainedClassifier)  # which start at once
    writes_files = table is not None or explain is not None
    with workers(1 if _are_few(photos) and not has_threads else None, progress=False):
        rows = _label(model, photos, table, as_json, writes_files)
        if table is not None:
            save(table, rows)
        if explain is not None:
            answered = [photo for photo, row in zip(photos, rows, strict=True) if "label" in row]
            _explain(model, answered, explain)
    if as_json:
        print(json.dumps(rows, indent=1))
    note(tally(rows))
    return rows
