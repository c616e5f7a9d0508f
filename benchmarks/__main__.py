"""`python -m benchmarks` times everything. docs/benchmarks.md has the method."""

import argparse
import importlib
import os
import tempfile

from benchmarks.fixtures import Fixtures
from benchmarks.harness import Bench

PARTS = ["commands", "viewer", "mcp", "placing", "share", "github"]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--only", default="", help="only the rows whose name holds this")
parser.add_argument("--rounds", type=int, default=15)
parser.add_argument("--folder", default=os.path.join(tempfile.gettempdir(), "adiff-benchmarks"))
given = parser.parse_args()

fixtures = Fixtures(given.folder)
os.environ["XDG_CONFIG_HOME"] = str(fixtures.folder / "config")
os.environ["XDG_CACHE_HOME"] = str(fixtures.folder / "cache")
os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy is compiled
bench = Bench(fixtures, given.rounds, given.only)
print("| work | measured | target |\n|---|---|---|")
for part in given.parts or PARTS:
    importlib.import_module(f"benchmarks.{part}").measure(bench)
