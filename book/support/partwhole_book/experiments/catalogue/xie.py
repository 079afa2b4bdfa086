"""The experiments of Xie, Tian, Yan and Zhang's paper, and our controls for them."""

from functools import partial
from typing import Any

import numpy as np

from partwhole.xie.classifier import PartMatchingClassifier
from partwhole.xie.structure import PUBLISHED_GROUPS, PUBLISHED_STRUCTURES
from partwhole_book.experiments.experiment import Cost, Experiment, Family, Study
from partwhole_book.experiments.refit import Refit
from partwhole_book.experiments.settings import configured
from partwhole_book.experiments.xie import studies
from partwhole_book.experiments.xie.protocol import OnOriginals, SharedGram, learned_groups
from partwhole_book.experiments.xie.segmentation_search import select_segmentation

WHOLE_NORM = "control.whole_norm."  # in the names of those with one norm for the whole vector
NAIVE: dict[str, Any] = {"background_penalty": np.inf, "discontinuity_penalty": 0.0}
VORONOI: dict[str, Any] = NAIVE | {"midpoint": np.inf, "grabcut": False}


def hpm(structure: int = 3, side_bases: int = 0, **changes: Any) -> PartMatchingClassifier:
    """Pooling over the parts, and over the groups of one of Table 1's structures."""
    _, count = PUBLISHED_STRUCTURES[structure]
    groups = list(PUBLISHED_GROUPS.values())[:count]
    return configured(PartMatchingClassifier(groups=groups, side_bases=side_bases), changes)


def pyramid(side_bases: int = 0, regions: str = "pyramid") -> PartMatchingClassifier:
    """Pooling over the spatial pyramid. Training images chose one norm for the whole."""
    return hpm(0, side_bases, regions=regions, per_part=False)


_xie = partial(Experiment, data="cub", family=Family("xie", Cost(45, 10.5)), cost=Cost(2, 0))
_paper = partial(_xie, group="paper", protocol=SharedGram())
# Size 40 takes most of the SVMs' time, and the book quotes our controls at 20.
_control = partial(_xie, group="controls", protocol=SharedGram(at_largest=2))
_selection = partial(_xie, group="selection", cost=Cost(10, 0.2), on_request=True)
_copy = partial(_xie, group="copy", cost=Cost(3, 0.7), on_request=True)

BASELINE = _paper("xie.baseline", "the pyramid", pyramid(), group="baseline")
WHOLE_METHOD = _paper("xie.gpp40", "GPP(5,40)", hpm(side_bases=40))
TABLE_3 = [
    _paper("xie.refined", "refined segmentation", hpm(0)),
    *(_paper(f"xie.structure{n}", f"structure {n}", hpm(n)) for n in (1, 2, 3, 4)),
]


def _with_one_norm(original: Experiment) -> Experiment:
    name = original.name.replace("xie.", f"xie.{WHOLE_NORM}")
    estimator = configured(original.estimator, {"per_part": False})
    return _control(name, f"{original.title} (one norm)", estimator)


def _on_files(files: str, words: str, quality: int | None) -> list[Experiment]:
    return [
        _copy(
            original.name.replace("xie.", f"xie.copy.{files}."),
            f"{original.title}, on {words} of 50 species",
            original.estimator,
            OnOriginals(quality),
        )
        for original in (BASELINE, WHOLE_METHOD)
    ]


EXPERIMENTS = [
    BASELINE,
    WHOLE_METHOD,
    _paper("xie.foreground", "the foreground", pyramid(regions="foreground")),
    _paper("xie.naive", "naive segmentation", hpm(0, **NAIVE)),
    *(_paper(f"xie.gpp{n}", f"GPP(5,{n})", hpm(side_bases=n)) for n in (5, 10, 20)),
    _paper("xie.pyramid_gpp", "GPP on the pyramid", pyramid(side_bases=40)),
    _paper("xie.structure", "the parts' distances", hpm(0), protocol=Study(studies.structure)),
    *TABLE_3,
    _control(
        "xie.control.agglomerated",
        "our six groups, without phrases",
        PartMatchingClassifier(groups=6, side_bases=0),
    ),
    _control("xie.control.bases40", "40 bases without phrases", hpm(bases=40)),
    _control(
        "xie.control.no_contours",
        "naive segmentation without contours",
        hpm(0, **NAIVE, midpoint=np.inf),
    ),
    _control(
        "xie.control.no_grabcut",
        "naive segmentation without GrabCut",
        hpm(0, **NAIVE, grabcut=False),
    ),
    _control("xie.control.voronoi", "Voronoi cells", hpm(0, **VORONOI)),
    _control(
        "xie.control.cut_voronoi",
        "Voronoi cells with a cut-off",
        configured(hpm(0, **VORONOI), {"background_penalty": 0.3}),
    ),
    *map(_with_one_norm, [*TABLE_3, WHOLE_METHOD]),
    _control(
        "xie.phrases",
        "the parts' discriminativity",
        hpm(0, side_bases=40, per_part=False),
        protocol=Study(studies.phrases),
    ),
    _control("xie.masks", "the masks' quality", hpm(0), protocol=Study(studies.masks)),
    _control(
        "xie.default",
        "the classifier's defaults",
        PartMatchingClassifier(),
        protocol=Refit(notes=learned_groups),
    ),
    _selection("xie.selection", "the open settings", hpm(), Study(select_segmentation)),
    *_on_files("originals", "the originals", None),
    *_on_files("resaved", "our copy", 75),
]
