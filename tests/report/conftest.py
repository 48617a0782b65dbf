import pytest

import riskpremia as rp


@pytest.fixture(scope="session", params=dir(rp.samples))
def sample_outputs(request, command, tmp_path_factory):
    """The folder that each family's command writes from its sample, with LaTeX tables."""
    folder = tmp_path_factory.mktemp(request.param)
    assert command(request.param, "--sample", "--export", "tex", "--quiet", "--out", folder) == 0
    return folder
