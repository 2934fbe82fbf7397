import os
import subprocess
import sys

PROGRAM = """
from smt_morph.support.jit import kernel
from part import value
__name__ = "smt_morph.trial"
@kernel
def outer():
    return value()
print(outer())
"""
PART = """
from smt_morph.support.jit import inline
__name__ = "smt_morph.part"
import sys
sys.modules[__name__] = sys.modules["part"]
sys.modules["smt_morph.trial"] = sys.modules["__main__"]
@inline
def value():
    return {}
"""


def run(folder, value):
    (folder / "program.py").write_text(PROGRAM)
    (folder / "part.py").write_text(PART.format(value))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    return int(subprocess.check_output([sys.executable, folder / "program.py"], env=environment))


def test_a_cached_kernel_follows_an_edit_in_another_file(tmp_path):
    assert [run(tmp_path, 1), run(tmp_path, 22)] == [1, 22]
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) == 2


def test_a_kernel_whose_file_is_cut_short_is_compiled_again(tmp_path):
    run(tmp_path, 5)
    (cached,) = (tmp_path / "cache").rglob("*.nbc")
    cached.write_bytes(cached.read_bytes()[:1000])
    assert run(tmp_path, 5) == 5
    mended = cached.stat()
    assert mended.st_size > 1000
    assert run(tmp_path, 5) == 5
    assert cached.stat().st_ino == mended.st_ino
