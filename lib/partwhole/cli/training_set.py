"""A user's folder, loaded and checked, with the estimator that is to learn from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partwhole import models
from partwhole.cli.audit import Audit, audit_collection
from partwhole.cli.inputs import Photograph, note, note_marks, photographs
from partwhole.cli.reading import WorkingCopies, read_photographs
from partwhole.core.arrays import Ints
from partwhole.core.cache import Cache
from partwhole.core.errors import InputError
from partwhole.data.annotations import Annotations, load_annotations
from partwhole.data.classes import LabelledImages, load_class_folders
from partwhole.data.labels import load_label_table
from partwhole.features.mirror import mirror_regions
from partwhole.models.base import check_class_sizes
from partwhole.models.storage import Classifier

_ON_LABELS = {"ommer": models.CompositionalClassifier, "objects": models.ObjectClassifier}
_ON_PARTS = {"xie": models.PartMatchingClassifier, "beyond": models.PartFindingClassifier}


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """``estimator.fit(inputs, labels, groups)`` trains. Each of ``photos`` has its file and name.

    An exact copy of another image of its class is in none of these, but only in the ``audit``.
    """

    estimator: Classifier
    photos: list[Photograph]
    inputs: list[Any]
    labels: NDArray[Any]
    groups: Ints
    audit: Audit
    scratch: Path | None = None


@contextmanager
def said_of(data: Path) -> Iterator[None]:
    """Put the user's folder before what an estimator finds wrong with its images."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{data}: {error}") from error


def _load_classes(folder: Path, table: Path | None) -> LabelledImages:
    found = load_class_folders(folder) if table is None else load_label_table(table, folder)
    for line in found.notes:
        note(line)
    counts = np.bincount(found.dataset.labels, minlength=len(found.dataset.classes))
    check_class_sizes(found.dataset.classes, counts.tolist())
    return found


def _load_parts(source: Path) -> Annotations:
    annotations = load_annotations(source)
    if not annotations.part_names:
        raise InputError(f'{source}: training needs points, and no category has "keypoints"')
    return annotations


def _note_unused(annotations: Annotations, photos: Sequence[Photograph]) -> None:
    """Marks that reach no image would otherwise pass for images that nobody has marked."""
    used = {photo.marks.file for photo in photos if photo.marks is not None}
    unused = [e.file for e in annotations.entries if not e.is_empty and e.file not in used]
    if unused:
        note(f"annotations that no image takes: {len(unused)}, such as {unused[0]}")


def _note_pairs(names: Sequence[str]) -> None:
    pairs = [" + ".join(names[k] for k in pair) for pair in mirror_regions(names) if len(pair) > 1]
    note(f"left and right parts that share a region: {', '.join(pairs) or 'none'}")


def _estimator(kind: Any, **parameters: Any) -> Classifier:
    """A network is loaded at once, so that a failure is not blamed on the images."""
    if "descriptor" not in parameters:
        return kind(**parameters)
    estimator = models.PretrainedClassifier(**parameters)
    note(f"{estimator.network.name} has the SHA-256 {estimator.network.checksum}")
    return estimator


def _marked_photographs(
    method: str, data: Path, source: Path, names: Sequence[str]
) -> tuple[list[Photograph], list[str]]:
    """The photographs with their marks, and the names of the parts."""
    marks = _load_parts(source)
    photos = photographs(names, marks, points_needed=method == "xie")
    _note_unused(marks, photos)
    if not any(photo.has_points or photo.problem for photo in photos):
        raise InputError(f"{marks.source}: it has points for none of the images in {data}")
    return photos, list(marks.part_names)


def _working_copies(estimator: Classifier, scratch: Path | None) -> WorkingCopies | None:
    """Two methods begin by shrinking every image, and come back to it several times."""
    if scratch is None or not isinstance(estimator, tuple(_ON_LABELS.values())):
        return None
    return WorkingCopies(Cache(scratch), estimator.get_params()["side"])


def load_training_set(
    method: str,
    data: Path,
    annotations: Path | None = None,
    labels: Path | None = None,
    scratch: Path | None = None,
    **parameters: Any,
) -> TrainingSet:
    """Check every image and mark, and make the method's estimator with these parameters.

    ``data`` has one folder a class, or CUB's layout, or the images that the table ``labels``
    lists. ``scratch`` is a folder for shrunken images, which must outlast the training. What the
    user should know is printed as a note, and what they must mend raises InputError.
    """
    cub_layout = (data / "images.txt").is_file() and (data / "images").is_dir()
    dataset, stated, _ = _load_classes(data / "images" if cub_layout else data, labels)
    names = [str(file.path) for file in dataset.images]
    if method in _ON_LABELS:
        if annotations is not None:
            raise InputError(f"{method} uses no annotations; leave out --annotations")
        photos = photographs(names, None)
        estimator = _estimator(_ON_LABELS[method], **parameters)
    elif annotations is None and not cub_layout:
        raise InputError(
            f"{method} needs boxes and points: pass --annotations, or use CUB's layout"
        )
    else:
        photos, part_names = _marked_photographs(method, data, annotations or data, names)
        estimator = _estimator(_ON_PARTS[method], part_names=part_names, **parameters)

    read = read_photographs(photos, _working_copies(estimator, scratch))
    if method in _ON_PARTS:
        note_marks(photos)
    if method == "beyond":
        _note_pairs(part_names)
    kept, groups, audit = audit_collection(read, dataset.labels, stated)
    return TrainingSet(
        estimator,
        photos=[photos[index] for index in kept],
        inputs=[read[index].input for index in kept],
        labels=np.array(dataset.classes)[dataset.labels[kept]],
        groups=groups,
        audit=audit,
        scratch=scratch,
    )


@contextmanager
def open_training_set(
    method: str, data: Path, annotations: Path | None, labels: Path | None, **parameters: Any
) -> Iterator[TrainingSet]:
    """``load_training_set``, with a scratch folder for as long as it is open."""
    with TemporaryDirectory(prefix="partwhole-") as folder:
        training = load_training_set(method, data, annotations, labels, Path(folder), **parameters)
        for warning in training.audit.warnings:
            note(warning)
        yield training
