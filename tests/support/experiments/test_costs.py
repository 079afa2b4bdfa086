"""What a run says of its cost, and when it refuses to start."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from partwhole.core.errors import InputError
from partwhole.data.dataset import Dataset
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.costs import announce
from partwhole_book.experiments.run import Run

CALTECH_IMAGES = 9144


def leave_free(monkeypatch, gigabytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=gigabytes * 1e9))


def announce_one(name, cache, splits=None, images=CALTECH_IMAGES):
    data = Dataset("caltech101", ("a",), ("id",) * images, (), np.zeros(images, int))
    announce([EXPERIMENTS[name]], Run(data, splits=splits), cache, jobs=1)


@pytest.fixture
def minutes(tmp_path, capsys, monkeypatch):
    leave_free(monkeypatch, 1000)

    def said(name, **options):
        announce_one(name, tmp_path, **options)
        return int(re.search(r"(\d+) minutes", capsys.readouterr().out)[1])

    return said


def test_the_hierarchy_costs_more_with_each_of_its_five_splits(minutes):
    costs = [minutes("ommer.full", splits=splits) for splits in range(1, 7)]
    assert np.all(np.diff(costs[:5]) > 0)
    assert costs[4] == costs[5] == minutes("ommer.full")


def test_fewer_images_cost_less(minutes):
    assert minutes("ommer.full", images=CALTECH_IMAGES // 10) < minutes("ommer.full") / 5


def test_a_disk_that_holds_the_bag_is_refused_for_the_hierarchy(tmp_path, monkeypatch):
    leave_free(monkeypatch, 4)
    announce_one("ommer.baseline", tmp_path)
    with pytest.raises(InputError, match="too little free space"):
        announce_one("ommer.full", tmp_path)
