import os
import subprocess
import sys

CALLER = """
from riskpremia.compiled import kernel
from toy.callee import level

@kernel
def doubled():
    return 2 * level()
"""
CALLEE = "from riskpremia.compiled import kernel\n\n@kernel\ndef level():\n    return {}\n"
SCRIPT = "from toy.caller import doubled; print(doubled(), len(doubled.stats.cache_hits))"


def test_cached_code_is_reused_until_a_callee_changes(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/caller.py").write_text(CALLER)
    paths = os.pathsep.join([str(tmp_path), *sys.path])

    def run(level):
        (tmp_path / "toy/callee.py").write_text(CALLEE.format(level))
        environment = os.environ | {"PYTHONPATH": paths}
        return subprocess.check_output(
            [sys.executable, "-B", "-c", SCRIPT], env=environment
        ).split()

    assert [run(1), run(1), run(5)] == [[b"2", b"0"], [b"2", b"1"], [b"10", b"0"]]
