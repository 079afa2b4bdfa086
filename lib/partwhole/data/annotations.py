"""A user's boxes and points, in any format that is read, matched to image files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from os.path import abspath
from pathlib import Path, PurePosixPath

from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation
from partwhole.data.coco import NEEDED, read_coco
from partwhole.data.cub import read_partial_annotations
from partwhole.data.deeplabcut import read_deeplabcut
from partwhole.data.exports import ExportedNames
from partwhole.data.folders import plain_name
from partwhole.data.placement import place
from partwhole.data.text import within_limits
from partwhole.data.tps import read_tps

_READERS = {".csv": read_deeplabcut, ".tsv": read_deeplabcut, ".tps": read_tps}


def _backwards(path: str) -> tuple[str, ...]:
    """The file's name, then its folder's, and so on upwards."""
    return PurePosixPath(plain_name(path).replace("\\", "/")).parts[::-1] or ("",)


def _closest(own: Sequence[str], candidates: dict[int, tuple[str, ...]]) -> list[int]:
    """The paths that are the end of the image's, or share its folder and name; the longest win."""
    shared = {
        index: len(list(takewhile(bool, map(eq, own, named))))
        for index, named in candidates.items()
    }
    fitting = {i: count for i, count in shared.items() if count >= min(len(candidates[i]), 2)}
    return [index for index, count in fitting.items() if count == max(fitting.values())]


@dataclass(frozen=True)
class Annotations:
    """The content of an annotation file."""

    source: Path
    part_names: tuple[str, ...]
    entries: Sequence[Annotation]

    def for_parts(self, names: Sequence[str]) -> "Annotations":
        """The same with a model's parts, in the model's order."""
        if missing := [name for name in names if name not in self.part_names]:
            raise InputError(
                f"{self.source}: the model's part {missing[0]!r} is not among its parts"
            )
        order = [self.part_names.index(name) for name in names]
        entries = [entry._replace(points=entry.points[order]) for entry in self.entries]
        return replace(self, part_names=tuple(names), entries=entries)

    def match(self, images: Sequence[Path]) -> list[Annotation | InputError | None]:
        """Each image's annotation, None if it has none, or an error if that is in doubt.

        They are in the pixels that ``read_image`` gives.
        """
        fits = self._by_path(images)
        taken = {index for indices in fits for index in indices}
        for position, indices in enumerate(self._by_name_alone(images)):
            fits[position] = fits[position] or [i for i in indices if i not in taken]
        fits = [[i for i in indices if not self.entries[i].is_empty] for indices in fits]
        claims = defaultdict(set)
        for image, indices in zip(images, fits, strict=True):
            for index in indices:
                claims[index].add(image.resolve())
        contested = {index for index, files in claims.items() if len(files) > 1}
        found = [self._only(*pair, contested) for pair in zip(images, fits, strict=True)]
        return place(images, found)

    def _only(
        self, image: Path, indices: Sequence[int], contested: set[int]
    ) -> Annotation | InputError | None:
        if not indices:
            return None
        if shared := [index for index in indices if index in contested]:
            return InputError(
                f"{image}: the annotation of {self.entries[shared[0]].file} fits several images; "
                f"give each name in {self.source} its folder"
            )
        if len(indices) > 1:
            return InputError(
                f"{image}: {self.source} lists it {len(indices)} times. If those are different "
                "images, give each name its folder; if they are copies, keep one"
            )
        return self.entries[indices[0]]

    def _by_path(self, images: Sequence[Path]) -> list[list[int]]:
        by_name: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
        for index, entry in enumerate(self.entries):
            named = _backwards(entry.file)
            by_name[named[0]][index] = named
        paths = (_backwards(abspath(image)) for image in images)
        return [_closest(own, by_name[own[0]]) for own in paths]

    def _by_name_alone(self, images: Sequence[Path]) -> list[list[int]]:
        """For an exporter that copied all the images into one folder, and perhaps renamed them.

        Where the folders differ they mean something, and cameras use a name more than once.
        """
        paths = [_backwards(entry.file) for entry in self.entries]
        folders = {path[1:] for path in paths}
        if len(folders) != 1:
            return [[] for _ in images]
        (folder,) = folders
        exported = ExportedNames([path[0] for path in paths])

        def means_another_class(image: Path) -> bool:
            own = Path(abspath(image)).parent
            return bool(folder) and own.name != folder[0] and (own.parent / folder[0]).is_dir()

        return [
            [] if means_another_class(image) else exported.find(plain_name(image.name))
            for image in images
        ]


def load_annotations(source: Path) -> Annotations:
    """Read a COCO, DeepLabCut or TPS file, or a folder in CUB's layout (or its images.txt)."""
    if source.is_dir() and not (source / "images.txt").exists():
        raise InputError(f"{source}: it is a folder with no images.txt. {NEEDED}")
    with within_limits(source):
        if source.is_dir() or source.name == "images.txt":
            names, entries = read_partial_annotations(source if source.is_dir() else source.parent)
        else:
            names, entries = _READERS.get(source.suffix.lower(), read_coco)(source)
    return Annotations(source, tuple(map(plain_name, names)), entries)
