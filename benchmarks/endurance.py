"""Everything at once on one review, with random kills; then every acknowledged word is counted.

`python -m benchmarks.endurance [SECONDS]`, ten minutes by default.
"""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.mcp.client import Agent
from tests.support.repos import ADIFF, Repo, numbered
from tests.tui.driver import Terminal

FILES = [f"module{number}.py" for number in range(8)]


class Run:
    def __init__(self, folder, seconds):
        self.deadline = time.monotonic() + seconds
        self.acknowledged, self.settled = [], []
        self.kills, self.refusals, self.done = Counter(), Counter(), Counter()
        self._numbers = itertools.count()
        remote = Repo.init(folder / "remote.git", "--bare")
        self.main = remote.clone(folder / "main", person="reviewer")
        self.main.commit({name: numbered(200, name) for name in FILES})
        self.work = self.main.worktree(folder / "work", "-b", "work")
        self.work.commit({name: numbered(220, name) for name in FILES})
        self.work.git("push", "-q", "origin", "main", "work")
        self.teammate = remote.clone(folder / "teammate", "--branch=work", person="teammate")

    def rounds(self, name):
        rng = random.Random(name)
        while time.monotonic() < self.deadline:
            yield rng
            self.done[name] += 1
            time.sleep(rng.uniform(0, 1))

    def token(self):
        return f"word-{next(self._numbers)}-end"

    def risk(self, who, rng, repo, *words):
        """The envelope of a command, unless it was killed or refused."""
        with repo.start(ADIFF, *map(str, words), start_new_session=True) as process:
            try:
                out, err = process.communicate(
                    timeout=rng.uniform(0, 1) if rng.random() < 0.3 else 90
                )
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                self.kills[who] += 1
                out, err = process.communicate()
        if err:
            error = json.loads(err)["error"]
            self.refusals[
                f"{who} {words[0]} {words[1]}: {error['type']}: {error['message'][:90]}"
            ] += 1
        return json.loads(out) if out.endswith(b"\n") else None

    def comment(self, who, rng, repo):
        token, where = self.token(), ("--file", rng.choice(FILES), "--start", rng.randint(1, 200))
        if self.risk(who, rng, repo, "comment", "send", *where, "--body", token):
            self.acknowledged.append(token)

    def reviewer(self):
        for rng in self.rounds("reviewer"):
            self.comment("reviewer", rng, self.work)
            listed = self.risk("reviewer", rng, self.work, "comment", "list", "--state", "answered")
            for thread in listed["comments"][:2] if listed else []:
                if self.risk(
                    "reviewer", rng, self.work, "comment", "resolve", "--id", thread["id"]
                ):
                    self.settled.append(thread["id"])

    def viewer(self):
        rounds = self.rounds("viewer")
        for rng in rounds:
            with Terminal([ADIFF, "--branch", "work"], self.work.path, size=(120, 30)) as viewer:
                viewer.see("keys")
                for _ in itertools.islice(rounds, rng.randint(1, 6)):
                    token = self.token()
                    viewer.press("] j j I")
                    viewer.see("$EDITOR")
                    viewer.paste(f" {token} ")
                    viewer.see(token)
                    viewer.press("ctrl+s")
                    viewer.see_no("$EDITOR")
                    viewer.press("G")
                    viewer.see(token)
                    self.acknowledged.append(token)
                viewer.press("I")
                viewer.paste(f" {self.token()} ")
                viewer.press("ctrl+s")
                time.sleep(rng.uniform(0, 0.1))
            self.kills["viewer"] += 1

    def cli_agent(self):
        for rng in self.rounds("CLI agent"):
            taken = self.risk("CLI agent", rng, self.work, "comment", "take", "--wait", 2)
            for comment in taken["comments"][:3] if taken else []:
                token = self.token()
                words = ("comment", "answer", "--id", comment["id"], "--body", token)
                if self.risk("CLI agent", rng, self.work, *words):
                    self.acknowledged.append(token)

    def mcp_agent(self):
        rounds = self.rounds("MCP agent")
        for rng in rounds:
            agent = Agent(self.work)
            for _ in itertools.islice(rounds, rng.randint(1, 10)):
                for comment in agent.get_comments(status="open")["comments"][-2:]:
                    token = self.token()
                    agent.reply_comment(id=comment["id"], body=token)
                    self.acknowledged.append(token)
            agent.start("add_comment", file=FILES[0], line=210, body=self.token())
            time.sleep(rng.uniform(0, 0.1))
            agent.process.kill()
            agent.process.wait()
            self.kills["MCP agent"] += 1

    def rebaser(self):
        for rng in self.rounds("rebase"):
            name = rng.choice(FILES)
            self.main.commit({name: f"{self.token()}\n{self.main.read(name)}"})
            self.work.git("rebase", "-q", "main", check=False)
            self.work.git("rebase", "--abort", check=False)
            time.sleep(2)

    def collector(self):
        for _ in self.rounds("gc"):
            self.main.git("gc", "-q", check=False)
            time.sleep(3)

    def sharer(self):
        for rng in self.rounds("teammate"):
            self.comment("teammate", rng, self.teammate)
            for repo in (self.teammate, self.work):
                self.risk("sharing", rng, repo, "share", rng.choice(["push", "fetch"]))

    def account(self):
        for repo, verb in itertools.product(
            (self.teammate, self.work, self.teammate), ("fetch", "push")
        ):
            repo.adiff(f"share {verb}")
        faults = []
        for repo in (self.work, self.teammate):
            threads = repo.threads()
            words = Counter(w for t in threads for turn in t["turns"] for w in turn["body"].split())
            faults += [
                f"{word} is there {words[word]} times"
                for word in self.acknowledged
                if words[word] != 1
            ]
            settled = {thread["id"] for thread in threads if thread["settled"]}
            faults += [f"{id} is not settled" for id in self.settled if id not in settled]
            faults += repo.adiff("store check")["store"]["problems"]
            repo.git("fsck", "--strict")
        return faults


def main(seconds):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(HOME=folder, XDG_CONFIG_HOME=folder, ADIFF_RUNTIME_DIR=f"{folder}/run")
        Repo(folder).git("config", "--global", "init.defaultBranch", "main")
        Repo(folder).adiff("config set --name mcpPort --value 0")
        run = Run(Path(folder), seconds)
        actors = [run.reviewer, run.viewer, run.cli_agent, run.mcp_agent]
        actors += [run.rebaser, run.collector, run.sharer]
        with ThreadPoolExecutor(len(actors)) as pool:
            ends = [pool.submit(actor) for actor in actors]
        faults = [repr(end.exception()) for end in ends if end.exception()] + run.account()
    print(f"rounds: {dict(run.done)}\nkills: {dict(run.kills)}")
    print(f"acknowledged: {len(run.acknowledged)} turns and {len(run.settled)} settles")
    for line in [*(f"refused {n} times: {why}" for why, n in run.refusals.items()), *faults]:
        print(line)
    print(f"faults: {len(faults)}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 600))
