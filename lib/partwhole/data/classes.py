"""A user's labelled images, and the mistakes that folders of classes invite."""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from partwhole.core.errors import InputError
from partwhole.data.dataset import Dataset
from partwhole.data.folders import left_out, list_files, load_folders

_SPLIT_WORD = re.compile("train(ing)?|val(id(ation)?)?|test(ing)?|dev|eval|pred(ict(ion)?)?")
_BARE_SPLIT = re.compile(rf"({_SPLIT_WORD.pattern})[\W_]*(set|data|\d*)")
_OR_A_TABLE = "or list the labels in a table, and pass --labels"


class LabelledImages(NamedTuple):
    """A data set, each image's group where the user states it, and what the user should know."""

    dataset: Dataset
    groups: list[str] | None
    notes: list[str]


def namesakes(classes: Sequence[str]) -> list[str]:
    """A line for each set of classes whose names differ only in case, spaces or underscores."""
    spellings = defaultdict(list)
    for name in classes:
        spellings[re.sub(r"[\s_]+", " ", name.casefold()).strip()].append(name)
    return [
        f"{' and '.join(map(repr, names))} differ only in case or spacing, and count as "
        f"{len(names)} classes; if they are one, give them one name"
        for names in spellings.values()
        if len(names) > 1
    ]


def _splits(names: Sequence[str], nested: Sequence[str]) -> list[str]:
    """The folders that are named like splits. "freight train" and "test tube" are classes."""
    worded = [name for name in names if _SPLIT_WORD.search(name.lower())]
    if len(worded) == len(names) and any("train" in name.lower() for name in nested):
        return worded
    alike = defaultdict(list)
    for name in worded:
        is_bare = _BARE_SPLIT.fullmatch(name.lower())
        alike["" if is_bare else _SPLIT_WORD.sub("", name.lower())].append(name)
    return [name for group in alike.values() if len(group) > 1 for name in group]


def _refuse_outer_folder(folder: Path, dataset: Dataset) -> None:
    """Refuse the folder above the right one, whose subfolders would pass for classes."""
    parents = defaultdict(set)
    for label, file in zip(dataset.labels, dataset.images, strict=True):
        parents[dataset.classes[label]].add(file.path.parent)
    innermost = {name: Path(commonpath(list(found))) for name, found in parents.items()}
    nested = [name for name, found in parents.items() if innermost[name] not in found]
    splits = _splits(list(parents), nested)
    training = [name for name in splits if "train" in name.lower()]
    if training and len(splits) > 1:
        raise InputError(
            f"{folder}: its folders {', '.join(splits)} look like splits, not classes; use "
            f"{innermost[training[0]]}, with a folder for each class inside it, {_OR_A_TABLE}"
        )
    if len(parents) == 1 and nested:
        raise InputError(f"{folder}: all its images lie in one folder; use {innermost[nested[0]]}")


def load_class_folders(folder: Path) -> LabelledImages:
    """The images of a folder that has one folder for each class."""
    listing = list_files(folder)
    files = [path for path in listing.images if not path.is_dir()]
    loose = [path for path in files if path.parent == folder and path.is_file()]
    if loose and len(loose) == len(files):
        raise InputError(
            f"{folder}: found no image in its subfolders; give each class a folder, {_OR_A_TABLE}"
        )
    dataset = load_folders(folder)
    _refuse_outer_folder(folder, dataset)
    if loose:
        raise InputError(f"{loose[0]}: it lies in no class's folder; move it into one, or away")
    others = [path for path in listing.others if path.parent != folder]
    notes = [left_out(others)] if others else []
    return LabelledImages(dataset, None, notes + namesakes(dataset.classes))
