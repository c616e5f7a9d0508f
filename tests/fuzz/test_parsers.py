import sys

import pytest

from tests.fuzz.parsers import TARGETS
from tests.support.generated import ROOT
from tests.support.repos import Repo


@pytest.mark.parametrize("target", TARGETS)
def test_mutated_input_breaks_no_parser(target):
    done = Repo(ROOT).run(sys.executable, "-m", "tests.fuzz.parsers", target, 300)
    assert done.returncode == 0, done.stderr.decode()
