import os
from pathlib import Path

import numpy as np
import pytest

collect_ignore = ["fixtures"]  # nbval would run the readers' old notebooks


@pytest.fixture(params=range(4))
def rng(request):
    """Property tests run once for each of these seeds."""
    return np.random.default_rng(request.param)


@pytest.fixture(scope="session")
def samples():
    """A data root with real images: the first classes of each set are enough."""
    if not os.environ.get("PARTWHOLE_SAMPLES"):
        pytest.skip("set PARTWHOLE_SAMPLES to a data root")
    return Path(os.environ["PARTWHOLE_SAMPLES"]).resolve()
