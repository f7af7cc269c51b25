from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public samples and corpora beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the samples in ../shared are absent")
    return SHARED
