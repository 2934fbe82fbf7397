"""What tests share: the command line, and the optional real data."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
needs_moses = pytest.mark.skipif("MOSES_ROOT" not in os.environ, reason="MOSES_ROOT is unset")

AWKWARD_TOKENS = "| ||| <s> </s> <unk> [x] &amp; -> # * @@ + c++ km/h a/STM a/STM+".split()


def smt_morph(*arguments, stdin=b"", status=0, **options):
    """Run the command and check its exit status. Its output comes back as text."""
    done = subprocess.run(
        [sys.executable, "-m", "smt_morph", *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        **options,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def refusal(*arguments, **options):
    """The one line with which the command refuses its input."""
    message = smt_morph("--quiet", *arguments, status=2, **options).stderr
    assert message.count("\n") == 1, message
    return message
