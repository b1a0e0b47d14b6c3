import pytest

import rastile


@pytest.fixture
def renderer():
    return rastile.Renderer(threads=2)
