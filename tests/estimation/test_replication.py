import os
import signal
import socket
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import riskpremia as rp
from riskpremia.estimation import replication
from riskpremia.progress import listen

CALLS = []
STATE = {"stop_at": None, "shift": 0}


def draw(scale, index, rng):
    CALLS.append(index)
    if index == STATE["stop_at"]:
        raise KeyboardInterrupt
    if index % 7 == 3:
        raise rp.EstimationError("No optimum.")
    return {"x": scale * rng.normal(size=3) + STATE["shift"], "name": f"draw {index}"}


def located(given, index, rng):
    inner = rp.replicate(lambda i, rng: {"pid": os.getpid()}, 2, jobs=2)
    return {
        "x": rng.normal(size=3),
        "pid": os.getpid(),
        "inner_pid": inner.stack("pid")[1],
        "threads": max(pool["num_threads"] for pool in threadpool_info()),
        "writeable": given.flags.writeable,
    }


LOCATED = partial(located, np.zeros(300_000))


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKPREMIA_CACHE", str(tmp_path))
    CALLS.clear()
    STATE.update(stop_at=None, shift=0)
    return tmp_path / "checkpoints"


def interrupt(task, at, **options):
    STATE["stop_at"] = at
    with pytest.raises(KeyboardInterrupt) as stopped:
        rp.replicate(task, 20, **options)
    STATE["stop_at"] = None
    CALLS.clear()
    return stopped.value


def check_ran_elsewhere(result):
    here = rp.replicate(LOCATED, 12, jobs=1)
    np.testing.assert_array_equal(result.stack("x"), here.stack("x"))
    assert (result.stack("pid")[1:] != os.getpid()).all()
    assert (result.stack("inner_pid") == result.stack("pid")).all()
    assert (result.stack("threads") == 1).all()
    assert result.stack("writeable").all()


def test_workers_give_the_same_results():
    check_ran_elsewhere(rp.replicate(LOCATED, 12, jobs=2))


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        check_ran_elsewhere(rp.replicate(LOCATED, 12, scheduler=cluster.scheduler_address))


def test_an_absent_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(replication, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(rp.OptionError, match="No Dask scheduler"):
            rp.replicate(LOCATED, 3, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_short_work_starts_no_workers():
    result = rp.replicate(lambda index, rng: {"pid": os.getpid()}, 50)
    assert (result.stack("pid") == os.getpid()).all()


def test_streams_depend_on_seed_and_index_alone():
    few, many, other = (
        rp.replicate(partial(draw, 1), n, seed=seed).stack("x")
        for n, seed in [(3, 0), (9, 0), (3, 1)]
    )
    np.testing.assert_array_equal(few, many[:3])
    assert not np.isin(other, many).any()


def test_failures_are_counted_and_progress_is_told():
    seen = []
    with listen(lambda *step: seen.append(step)):
        result = rp.replicate(partial(draw, 1), 12, label="Draws")
    assert result.failures == {3: "No optimum.", 10: "No optimum."}
    assert len(result.stack("x")) == 10
    assert seen == [("Draws", done, 12) for done in range(13)]


def test_total_failure_and_bugs_are_not_hidden():
    with pytest.raises(rp.EstimationError, match="3 of 3 replications failed"):
        rp.replicate(lambda index, rng: {"x": 1 / 0}, 3)
    with pytest.raises(KeyError):
        rp.replicate(lambda index, rng: {}["x"], 3)


def test_an_interrupted_run_resumes(checkpoints):
    whole = rp.replicate(partial(draw, 1), 20)
    assert "15 of 20 are kept" in interrupt(partial(draw, 1), at=15).__notes__[0]
    resumed = rp.replicate(partial(draw, 1), 20)
    assert CALLS[1:] == [15, 16, 17, 18, 19]  # the first call checks a kept result
    assert resumed.failures == whole.failures
    for name in ("x", "name"):
        np.testing.assert_array_equal(resumed.stack(name), whole.stack(name))
    assert not list(checkpoints.iterdir())


@pytest.mark.parametrize("change", ["argument", "seed", "global", "damage"])
def test_a_checkpoint_serves_only_the_same_work(change, checkpoints):
    interrupt(partial(draw, 1), at=15)
    STATE["shift"] = change == "global"
    if change == "damage":
        for part in checkpoints.glob("*/*.npz"):
            part.write_bytes(part.read_bytes()[:200])
    rp.replicate(partial(draw, 2 if change == "argument" else 1), 20, seed=int(change == "seed"))
    assert set(CALLS) == set(range(20))


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_stops_the_workers_quietly_and_keeps_their_results(checkpoints):
    script = """
import signal, time
import riskpremia as rp
from riskpremia.progress import listen
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with listen(lambda work, done, total: done > 100 and print(flush=True)):
        rp.replicate(lambda index, rng: {"x": time.sleep(0.02) or 1}, 5000, jobs=2)
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as run:
        run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        assert run.communicate(timeout=60)[1] == ""
    assert sum(len(np.load(part)) for part in checkpoints.glob("*/*.npz")) > 100


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 10**9}, {"jobs": 0}, {"seed": -1}])
def test_impossible_options(options):
    with pytest.raises(rp.OptionError):
        rp.replicate(partial(draw, 1), **{"n": 2} | options)
