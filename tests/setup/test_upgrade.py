"""`upgrade`, in a copy that pip really installed, with no package index to reach."""

import json
import shutil
import sysconfig
import venv
from pathlib import Path

import pytest

import gitreview
from gitreview.resources import bundled
from tests.support.repos import Repo

PYPROJECT = (
    '[build-system]\nrequires = []\nbuild-backend = "offline_backend"\nbackend-path = ["."]\n'
)


@pytest.fixture
def source(tmp_path):
    made = Repo.init(tmp_path / "the source")
    ignored = shutil.ignore_patterns("__pycache__", "bundled")
    for folder in (Path(gitreview.__file__).parent, *map(bundled, ("schemas", "hooks", "skills"))):
        shutil.copytree(folder, made.path / folder.name, ignore=ignored)
    shutil.copy(Path(__file__).with_name("offline_backend.py"), made.path)
    made.commit({"pyproject.toml": PYPROJECT})
    return made


class Installed(Repo):
    def __init__(self, path, requirement):
        offline = {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_COMPILE": "0"}
        super().__init__(path, offline)
        venv.create(path, with_pip=True, symlinks=True)
        (self.packages,) = path.glob("lib/*/site-packages")
        (self.packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        done = self.run(
            path / "bin/python", "-m", "pip", "install", "--ignore-installed", requirement
        )
        assert done.returncode == 0, done.stderr.decode()

    def says(self, *arguments):
        done = self.run(self.path / "bin/adiff", *arguments)
        return done.returncode, (done.stderr if done.returncode else done.stdout).decode()

    def upgrade(self, *arguments):
        answer = json.loads(self.says("upgrade", "--json", *arguments)[1])
        return answer.get("upgrade") or answer["error"]


def change_version(source):
    name = "gitreview/__init__.py"
    return source.commit({name: source.read(name).replace(gitreview.__version__, "9.9.9")})


def test_from_a_git_url_it_follows_the_branch_that_was_asked_for(source, tmp_path):
    source.git("checkout", "-q", "-b", "stable")
    copy = Installed(tmp_path / "env", f"git+{source.path.as_uri()}@stable")
    source.git("checkout", "-q", "main")
    source.commit({"other": "x"})
    assert copy.says("upgrade")[1].endswith("It is up to date.\n")
    source.git("checkout", "-q", "stable")
    newer = change_version(source)
    checked = copy.upgrade("--check")
    assert (checked["installer"], checked["available"], checked["upgraded"]) == ("pip", True, False)
    assert "9.9.9" not in copy.says("--version")[1]
    done = copy.upgrade()
    assert done["upgraded"] and newer[:8] in done["version"]
    assert "9.9.9" in copy.says("--version")[1]
    assert copy.upgrade("--check")["available"] is False


def test_from_a_folder_and_never_by_name(source, tmp_path):
    copy = Installed(tmp_path / "env", source.path)
    assert copy.upgrade("--check")["available"] is False
    change_version(source)
    source.write({"pyproject.toml": "broken"})
    assert "The installer failed" in copy.upgrade()["message"]
    source.write({"pyproject.toml": PYPROJECT})
    assert "The source has changed" in copy.says("upgrade", "--check")[1]
    assert copy.says("upgrade")[1].startswith(f"Installed adiff 1 from {source.path} with pip.")
    assert "9.9.9" in copy.says("--version")[1]

    receipt = '[tool]\nentrypoints = [{ install-path = "/bin/adiff" }]\n'
    for marker, text, command in (
        ("uv-receipt.toml", receipt, "uv tool install --reinstall-package gitreview"),
        (
            "pipx_metadata.json",
            '{"main_package": {"suffix": "-x"}}',
            "pipx install --force --suffix=-x",
        ),
    ):
        copy.write({marker: text})
        assert copy.upgrade("--check")["commands"] == [f"{command} '{source.path}'"]

    shutil.rmtree(source.path)
    assert "no longer there" in copy.upgrade()["message"]
    (copy.packages / "gitreview-1.dist-info/direct_url.json").unlink()
    code, said = copy.says("upgrade")
    assert code == 1 and said.startswith("This copy has no record of where it was installed from")
