"""A user's folder, loaded and checked, with the estimator that is to learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partwhole import models
from partwhole.beyond.mirror import mirror_regions
from partwhole.cli.inputs import Photograph, find_problems, note, note_marks, photographs
from partwhole.core.errors import InputError
from partwhole.data.annotations import Annotations, load_annotations
from partwhole.data.classes import LabelledImages, load_class_folders
from partwhole.data.labels import load_label_table
from partwhole.data.problems import refuse
from partwhole.models.base import check_class_sizes
from partwhole.models.storage import Classifier

_ON_LABELS = {"ommer": models.CompositionalClassifier, "objects": models.ObjectClassifier}
_ON_PARTS = {"xie": models.PartMatchingClassifier, "beyond": models.PartFindingClassifier}


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """``estimator.fit(inputs, labels)`` trains. Each of ``photos`` has its bare file and name.

    ``groups`` has the group that a table of labels states for each image, or "" where its cell is
    empty. It is None without such a column.
    """

    estimator: Classifier
    photos: list[Photograph]
    labels: NDArray[Any]
    groups: NDArray[np.str_] | None = None

    @property
    def inputs(self) -> list[Any]:
        """Each image, with whatever marks it has."""
        return [photo.as_input() for photo in self.photos]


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


def _refuse_problems(photos: Sequence[Photograph]) -> None:
    refuse(list(filter(None, find_problems(photos))))


def _estimator(kind: Any, **parameters: Any) -> Classifier:
    """A network is loaded at once, so that a failure is not blamed on the images."""
    if "descriptor" not in parameters:
        return kind(**parameters)
    estimator = models.PretrainedClassifier(**parameters)
    note(f"{estimator.network.name} has the SHA-256 {estimator.network.checksum}")
    return estimator


def load_training_set(
    method: str,
    data: Path,
    annotations: Path | None = None,
    labels: Path | None = None,
    **parameters: Any,
) -> TrainingSet:
    """Check every image and mark, and make the method's estimator with these parameters.

    ``data`` has one folder a class, or CUB's layout, or the images that the table ``labels``
    lists. What the user should know is printed as a note, and what they must mend raises
    InputError.
    """
    cub_layout = (data / "images.txt").is_file() and (data / "images").is_dir()
    dataset, stated, _ = _load_classes(data / "images" if cub_layout else data, labels)
    groups = None if stated is None else np.array(stated)
    names = [str(file.path) for file in dataset.images]
    classes = np.array(dataset.classes)[dataset.labels]
    if method in _ON_LABELS:
        if annotations is not None:
            raise InputError(f"{method} uses no annotations; leave out --annotations")
        photos = photographs(names, None)
        _refuse_problems(photos)
        return TrainingSet(_estimator(_ON_LABELS[method], **parameters), photos, classes, groups)

    if annotations is None and not cub_layout:
        raise InputError(
            f"{method} needs boxes and points: pass --annotations, or use CUB's layout"
        )
    marks = _load_parts(annotations or data)
    photos = photographs(names, marks, points_needed=method == "xie")
    _note_unused(marks, photos)
    _refuse_problems(photos)
    if not any(photo.has_points for photo in photos):
        raise InputError(f"{marks.source}: it has points for none of the images in {data}")
    note_marks(photos)
    if method == "beyond":
        _note_pairs(marks.part_names)
    estimator = _estimator(_ON_PARTS[method], part_names=list(marks.part_names), **parameters)
    return TrainingSet(estimator, photos, classes, groups)
