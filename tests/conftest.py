import os
from pathlib import Path

import pytest
from hypothesis import settings

import riskpremia as rp
from riskpremia.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of publishers' files, which the project may not ship."""
    folder = os.environ.get("RISKPREMIA_DATA")
    if not folder:
        pytest.skip("set RISKPREMIA_DATA to run the tests on real data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep downloads and checkpoints out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RISKPREMIA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def command():
    """Run `riskpremia` in this process, and give its exit code."""

    def command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code

    return command


@pytest.fixture(scope="session")
def own_data(tmp_path_factory):
    """A folder with a user's monthly yields.csv and surveys.csv, from 2000 to mid-2025."""
    folder = tmp_path_factory.mktemp("own_data")
    sample = rp.samples.termpremium(start="2000", every="ME")
    yields = sample.curve.yields.rename(columns=lambda years: f"{12 * years:g}m")
    yields.round(4).to_csv(folder / "yields.csv")
    rows = sample.surveys.rows.round({"value": 4})
    rows["horizon"] = [f"{row.start}y-{row.end}y" for row in rows.itertuples()]
    rows.drop(columns=["start", "end"]).to_csv(folder / "surveys.csv", index=False)
    return folder
