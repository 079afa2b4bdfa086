"""A changed constant fails the canaries. tests/changed_constants.py tries all ten changes."""

import pytest

from changed_constants import CHANGES, changed_source, copy_source, try_change

pytestmark = pytest.mark.slow


def test_a_changed_constant_names_the_stale_records_and_no_others(tmp_path):
    copy_source(tmp_path)
    (change,) = [each for each in CHANGES if each.file == "pretrained/probes.py"]
    stale, _ = try_change(change._replace(experiments="pretrained.cub."), tmp_path)
    assert "pretrained.cub.nothing" in stale
    assert "pretrained.cub.nothing.plain" not in stale  # it has no probe


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.new)
def test_each_change_still_fits_the_source(change):
    assert change.new in changed_source(change)
