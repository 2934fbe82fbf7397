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


def test_a_cached_kernel_follows_an_edit_in_another_file(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in ("1", "22"):
        (tmp_path / "part.py").write_text(PART.format(value))
        output = subprocess.check_output([sys.executable, tmp_path / "program.py"], env=environment)
        assert output.decode().strip() == value
    assert list((tmp_path / "cache").rglob("*.nbc"))
