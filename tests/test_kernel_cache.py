import subprocess
import sys

KERNELS = """
from sentirule.compiled import kernel
from toy import flags
from toy.parts import part

@kernel
def total():
    return flags.FIRST + part()
"""
PARTS = """
from sentirule.compiled import subroutine
from toy.flags import SECOND

@subroutine
def part():
    return {} * SECOND[0]
"""
RUN = """
from sentirule.compiled import awaits_compiling
from toy.kernels import total

awaited = awaits_compiling(total)
print(total(), len(total.stats.cache_hits), int(awaited))
assert not awaits_compiling(total)
"""


def test_a_cached_kernel_follows_its_source_and_survives_damage(tmp_path, save, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def result_hits_and_awaited():
        command = [sys.executable, "-B", "-c", RUN]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return tuple(map(int, done.stdout.split()))

    save(KERNELS, "toy/kernels.py")
    save(PARTS.format(10), "toy/parts.py")
    save("FIRST, SECOND = 1, (2,)", "toy/flags.py")
    assert result_hits_and_awaited() == (21, 0, 1)
    save("FIRST, SECOND = 2, (1,)", "toy/flags.py")
    assert result_hits_and_awaited() == (12, 0, 1)
    save(PARTS.format(30), "toy/parts.py")
    assert result_hits_and_awaited() == (32, 0, 1)
    for pattern in ("*.nbc", "*.nbi"):
        for path in tmp_path.rglob(pattern):
            path.write_bytes(b"")
        assert result_hits_and_awaited() == (32, 0, 0)
    assert result_hits_and_awaited() == (32, 1, 0)
