"""``partwhole predict``."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from partwhole.cli.answers import COLUMNS, Row, as_row, keep_unfinished, save, show, tally
from partwhole.cli.notes import note_annotations
from partwhole.cli.terminal import note
from partwhole.core.errors import InputError
from partwhole.core.parallel import workers
from partwhole.data.annotations import Annotations, load_annotations
from partwhole.data.folders import left_out, list_files, plain_name
from partwhole.data.outputs import check_folder, check_table, unused_name
from partwhole.data.photographs import Photograph, find_problems, photographs
from partwhole.models.predictor import Predictor
from partwhole.models.storage import StoredModel, read_model

FIRST_BATCH = 32  # small, so that the first answers come soon
AT_ONCE = 192  # images whose features are in memory together
FEW = 16  # so many need no progress bar


def _are_few(photos: Sequence[Photograph]) -> bool:
    return len(photos) <= FEW


def _matches(name: str) -> list[str]:
    """The names that fit a pattern such as *.jpg, which Windows leaves for a program to expand."""
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]


def _images_in(name: str) -> list[str]:
    """The names of a folder's images. A file, or a folder that has none, stands for itself."""
    if not os.path.isdir(name):
        return [name]
    images, others = list_files(Path(name))
    if others:
        note(f"{name}: {left_out(others)}")
    return [str(image) for image in images] or [name]


def _annotations_for(
    stored: StoredModel, model_file: Path, source: Path | None
) -> Annotations | None:
    needs_points = stored.method.annotations == "required"
    if source is None:
        if needs_points:
            raise InputError(f"{model_file}: this model needs boxes and points; pass --annotations")
        return None
    if stored.method.annotations == "unused":
        raise InputError(f"{model_file}: this model uses no annotations; leave out --annotations")
    annotations = load_annotations(source)
    if not annotations.part_names and needs_points:
        raise InputError(f'{source}: this model needs points, and no category has "keypoints"')
    if annotations.part_names and stored.predictor.part_names:
        return annotations.for_parts(stored.predictor.part_names)
    return annotations


def _answers(predictor: Predictor, photos: Sequence[Photograph]) -> list[Row]:
    """Each file is decoded and checked once, where the model first needs its pixels."""
    inputs = [photo.as_input(photo) for photo in photos]
    return list(map(as_row, predictor.answer(inputs))) if inputs else []


def _answers_or_errors(predictor: Predictor, photos: Sequence[Photograph]) -> list[Row]:
    """For files that can be read. If the model refuses the batch, each is tried alone."""
    try:
        return _answers(predictor, photos)
    except (InputError, MemoryError) as error:
        if len(photos) > 1:
            return [row for photo in photos for row in _answers_or_errors(predictor, [photo])]
        cause = "there is not enough memory for it" if isinstance(error, MemoryError) else error
        return [{"error": f"{photos[0].name}: {cause}"}]


def _rows(predictor: Predictor, photos: Sequence[Photograph]) -> list[Row]:
    """A row for each photograph. Only if one fails are they all checked apart from the model."""
    problems = [photo.problem for photo in photos]
    try:
        answers = _answers(predictor, _without(problems, photos))
    except (InputError, MemoryError):
        problems = find_problems(photos)
        answers = _answers_or_errors(predictor, _without(problems, photos))
    remaining = iter(answers)
    return [
        {"image": photo.name} | ({"error": problem} if problem else next(remaining))
        for photo, problem in zip(photos, problems, strict=True)
    ]


def _without(problems: Sequence[str | None], photos: Sequence[Photograph]) -> list[Photograph]:
    return [photo for photo, problem in zip(photos, problems, strict=True) if not problem]


def _batches(photos: Sequence[Photograph]) -> Iterator[Sequence[Photograph]]:
    """Each is twice as long as the last, up to ``AT_ONCE``."""
    start = 0
    size = min(FIRST_BATCH, AT_ONCE)
    while start < len(photos):
        yield photos[start : start + size]
        start += size
        size = min(2 * size, AT_ONCE)


def _label(
    predictor: Predictor,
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
                finished = _rows(predictor, batch)
                rows += finished
                bar.update(len(batch))
                show(finished, only_errors=as_json, outlive_reader=writes_files)
    except BaseException:
        if table is not None and rows:
            keep_unfinished(table, rows, len(photos))
        raise
    return rows


def _explain(predictor: Predictor, photos: Sequence[Photograph], folder: Path) -> None:
    from partwhole.plots.explanations import save_explanation  # slow to import

    for photo in tqdm(photos, desc="drawing explanations", unit="image", disable=_are_few(photos)):
        path = photo.file.path
        target = unused_name(folder, path.stem, ".png")
        save_explanation(
            predictor.explain(photo.as_input(photo.file)), plain_name(path.name), target
        )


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
    stored = read_model(model_file, network)
    predictor = stored.predictor
    given = _annotations_for(stored, model_file, annotations)
    names = [name for each in images for match in _matches(each) for name in _images_in(match)]
    photos = photographs(names, given, points_needed=stored.method.annotations == "required")
    if given is not None:
        note_annotations(photos)

    writes_files = table is not None or explain is not None
    with workers(None, progress=False):
        rows = _label(predictor, photos, table, as_json, writes_files)
        if table is not None:
            save(table, rows)
        if explain is not None:
            answered = [photo for photo, row in zip(photos, rows, strict=True) if "label" in row]
            _explain(predictor, answered, explain)
    if as_json:
        print(json.dumps(rows, indent=1))
    note(tally(rows))
    return rows
