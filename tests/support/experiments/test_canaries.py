"""Every experiment on the tiny sample, against its canary."""

import pytest

from canaries import FOLDER, differences, observing, read_canary
from frozen_stages import FrozenStages, UnknownCall
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.records import read_record
from partwhole_book.places import committed_results

STALE = """The record {name} is stale: {reason}.
Undo the change, or remake the record with `partwhole reproduce` and run `make canaries`.
See "The canaries" in book/contributing.md."""


@pytest.fixture(scope="module")
def observe():
    with observing(FrozenStages()) as function:
        yield function


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_record_is_not_stale(name, observe):
    try:
        record, canary = observe(name)
        reason = "; ".join(differences(name, read_canary(name), canary))
    except UnknownCall as error:
        reason = str(error)
    if reason:
        pytest.fail(STALE.format(name=name, reason=reason), pytrace=False)

    for committed in map(read_record, committed_results().glob(f"{name}.json")):
        assert set(committed.arrays) - {"right"} <= set(record.arrays)  # format 1 alone has it
        assert set(committed.parameters) <= set(record.parameters)
    assert record.about["subset"]
    assert max(canary["full size.splits"], default=1) == EXPERIMENTS[name].protocol.splits


def test_every_canary_has_an_experiment():
    assert {path.stem for path in FOLDER.iterdir()} <= set(EXPERIMENTS)
