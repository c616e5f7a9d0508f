"""Real repositories, and the installed command run in them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ADIFF = str(Path(sys.executable).with_name("adiff"))


def numbered(count, word="line"):
    return "".join(f"{word} {number}\n" for number in range(1, count + 1))


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def every_byte(folder):
    """All that is under a folder, to compare before and after."""
    return {
        path: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in Path(folder).rglob("*")
    }


class Repo:
    """A folder in which to run git and adiff. `env` adds to the environment of both."""

    def __init__(self, path, env=None):
        self.path = Path(path)
        self.env = env or {}

    @classmethod
    def init(cls, path, *options, branch="main"):
        Path(path).mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", branch, *options)
        return repo

    def clone(self, path, *options, person=None):
        """`person` is a role, such as "teammate", that the clone commits and comments as."""
        self.git("clone", "-q", *options, self.path.as_uri(), str(path))
        clone = Repo(path)
        if person:
            clone.git("config", "user.name", person.capitalize())
            clone.git("config", "user.email", f"{person}@example.com")
        return clone

    def worktree(self, path, *arguments):
        self.git("worktree", "add", "-q", str(path), *arguments)
        return Repo(path)

    def start(self, *command, env=None, **settings):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [each if isinstance(each, bytes) else str(each) for each in command],
            cwd=self.path,
            env={**os.environ, **self.env, **(env or {})},
            **{**pipes, **settings},
        )

    def run(self, *command, stdin=b"", **settings):
        with self.start(*command, **settings) as process:
            try:
                out, err = process.communicate(
                    stdin.encode() if isinstance(stdin, str) else stdin, 120
                )
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def git(self, *arguments, check=True, **settings):
        done = self.run("git", *arguments, **settings)
        assert done.returncode == 0 or not check, done.stderr.decode()
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """Text or bytes by path. None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def adiff(self, words, *arguments, **settings):
        """The envelope of a command that must succeed. `words` is split at spaces."""
        done = self.run(ADIFF, *words.split(), *arguments, **settings)
        assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode()
        assert done.stdout.count(b"\n") == 1
        return json.loads(done.stdout.decode())

    def refused(self, words, *arguments, **settings):
        """The error of a command that must fail, with its exit code under `exit`."""
        done = self.run(ADIFF, *words.split(), *arguments, **settings)
        assert done.returncode != 0 and done.stdout == b"", done.stdout.decode()
        assert done.stderr.count(b"\n") == 1, done.stderr.decode()
        return {**json.loads(done.stderr.decode())["error"], "exit": done.returncode}

    def comment(self, body, file=None, start=None, end=None, *arguments):
        """Send one, and return its id."""
        place = {"--file": file, "--start": start, "--end": end}
        given = [word for pair in place.items() if pair[1] is not None for word in pair]
        sent = self.adiff("comment send", "--body", body, *given, *arguments)
        return sent["batch"]["comments"][0]["id"]

    def threads(self, *arguments):
        return self.adiff("comment list", *arguments)["comments"]

    def take(self, *arguments):
        return self.adiff("comment take", *arguments)["comments"]

    def files(self, *arguments):
        """The diff's files, by path."""
        return {f["path"]: f for f in self.adiff("diff show", *arguments)["diff"]["files"]}
