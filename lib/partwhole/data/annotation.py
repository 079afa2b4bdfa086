"""The box and the points on one image, whatever file they came from, and whether they fit it."""

from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats

# On CUB's training images, the median gap between the points and a side of the box, as a share
# of the points' longer extent.
BOX_MARGIN = 0.12
# How far a box may lie outside their image, or points outside their box, as a share of its longer
# side. CUB's own go up to 0.07.
SLACK = 0.25
_OVERRUN = 0.02  # the same share, by which what was drawn on an image may miss its edge


def within(points: Floats, box: Floats, slack: float = SLACK) -> Bools:
    """Which points lie in the box, once it is widened by ``slack`` times its longer side."""
    margin = slack * box[2:].max()
    return ((points >= box[:2] - margin) & (points <= box[:2] + box[2:] + margin)).all(axis=1)


class Annotation(NamedTuple):
    """What a file says of one image, in (row, column) order.

    ``box`` is None if none was drawn, and ``points`` (L, 2) is NaN for a part that is hidden.
    ``size`` is the image's, if stated. ``objects`` counts those on the image; this is the first.
    ``from_bottom`` says that the points' rows still count upwards, as in a TPS file.
    """

    file: str
    box: Floats | None
    points: Floats
    size: tuple[int, int] | None = None
    objects: int = 1
    from_bottom: bool = False

    @property
    def visible_points(self) -> Floats:
        """The points that have a place."""
        return self.points[np.isfinite(self.points).all(axis=1)]

    @property
    def is_empty(self) -> bool:
        """Whether it has neither a box nor a point."""
        return self.box is None and not len(self.visible_points)

    def enclosure(self) -> Floats:
        """The box that was drawn, or else one around the points."""
        if self.box is not None:
            return self.box
        extent = np.ptp(self.visible_points, axis=0)
        margin = BOX_MARGIN * extent.max()
        return np.concatenate([self.visible_points.min(axis=0) - margin, extent + 2 * margin])

    def fits(self, shape: tuple[int, int]) -> bool:
        """Whether the points and the box lie on an image of this height and width."""
        corners = [] if self.box is None else [self.box[:2], self.box[:2] + self.box[2:]]
        places = np.vstack([self.visible_points, *corners])
        return bool(within(places, np.array([0, 0, *shape]), _OVERRUN).all())

    def check(self, shape: tuple[int, ...]) -> None:
        """Raise ValueError, with the likely cause, unless it suits an image of this shape."""
        if self.objects > 1:
            raise ValueError(f"it has {self.objects} annotated objects; keep one, or crop it")
        if self.size not in (None, shape):
            raise ValueError(
                f"upright, its height and width are {shape}, but it was annotated at {self.size}"
            )
        self._check_units()
        points = self.visible_points
        box = self.enclosure()
        image = np.array([0, 0, *shape])
        if not box[2:].any():
            raise ValueError("it has no box, and one point cannot give one; draw it")
        if not within(points, image).all():
            raise ValueError(
                f"a point lies far outside its height and width of {shape}; was it annotated at "
                "another size, or are x and y exchanged?"
            )
        if not within(np.array([box[:2], box[:2] + box[2:]]), image).all():
            raise ValueError(
                f"its box reaches far outside its height and width of {shape}; a box is x, y, "
                "width and height, in pixels of this image"
            )
        if 2 * within(points, box).sum() < len(points):
            raise ValueError(
                "most of its points lie far outside its box; both must be in pixels, x before y"
            )

    def _check_units(self) -> None:
        sides = np.zeros(0) if self.box is None else self.box[2:]
        for what, numbers in (("points are", self.visible_points), ("box is", sides)):
            # The median, since a point that lies just outside its image exceeds 1.
            if numbers.size and np.median(abs(numbers)) <= 1:
                raise ValueError(f"its {what} in fractions of the image; export them in pixels")


def drawn_box(box: Floats) -> Floats | None:
    """The box, or None for the zeros that stand for none."""
    return box if box[2:].any() else None
