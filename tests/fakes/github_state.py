"""What the stand-in for GitHub remembers, and its rules. Its repositories are real bare ones.

It shares no code with adiff, so that one mistake cannot be on both sides of a test.
"""

import itertools
import re
import subprocess
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

ME = "reviewer"
BODY_CHARACTERS = 65_536
_serial = itertools.count(2**32)  # GitHub's ids no longer fit in 32 bits


class Refused(Exception):
    """A 422."""


def git(folder, *args, stdin=None):
    done = subprocess.run(["git", "-C", folder, *args], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(errors="replace").removesuffix("\n")


def now():
    moment = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(seconds=next(_serial) - 2**32)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(eq=False, kw_only=True)
class Item:
    serial: int = field(default_factory=lambda: next(_serial))
    at: str = field(default_factory=now)

    @property
    def id(self):
        return f"{type(self).__name__}_{self.serial}"


@dataclass(eq=False)
class Said(Item):
    author: str
    body: str

    @property
    def text(self):
        """The body as a browser shows it."""
        return re.sub(r"<!--.*?-->", "", self.body).replace("\r\n", "\n").strip()


@dataclass(eq=False)
class Review(Said):
    commit: str
    state: str = "PENDING"
    submitted_at: str | None = None


@dataclass(eq=False)
class Comment(Said):
    review: Review
    thread: "Thread"

    @property
    def place(self):
        thread = self.thread
        return thread.path, thread.side, thread.start or thread.line, thread.line


@dataclass(eq=False)
class Thread(Item):
    path: str
    side: str
    start: int | None
    line: int | None
    commit: str
    hunk: str
    resolved: bool = False
    comments: list[Comment] = field(default_factory=list)


class Project:
    """A repository. `files` maps a path to its content, or to None to delete it."""

    def __init__(self, github, path, files=None, parent=None):
        self.github, self.path, self.pulls = github, path, {}
        self.folder = github.folder / f"{path}.git"
        if parent:
            git(github.folder, "clone", "-q", "--bare", parent.folder, self.folder)
        else:
            git(github.folder, "init", "-q", "--bare", "--template=", "-b", "main", self.folder)
            self.commit("refs/heads/main", files, None)

    def commit(self, ref, files, parent):
        script = f"commit {ref}\nmark :1\ncommitter Author <author@example.com> 1700000000 +0000\n"
        script = f"{script}data 6\nChange\n{f'from {parent}' if parent else ''}".strip().encode()
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            if data is None:
                script += b"\nD %s" % path.encode()
            else:
                script += b"\nM 100644 inline %s\ndata %d\n%s" % (path.encode(), len(data), data)
        script += b"\n\nget-mark :1\n"
        return git(self.folder, "fast-import", "--quiet", "--force", stdin=script)

    def tip(self, branch="main"):
        return git(self.folder, "rev-parse", f"refs/heads/{branch}")

    def push(self, files, branch="main"):
        return self.commit(f"refs/heads/{branch}", files, self.tip(branch))

    def fork(self, path):
        self.github.projects[path] = Project(self.github, path, parent=self)
        return self.github.projects[path]

    def open_pull(self, branch, files, *, fork=None, base="main", **details):
        """`fork` is the project that the branch is in, if not this one."""
        pull = Pull(self, len(self.pulls) + 1, branch, fork or self, base, **details)
        pull.push(files, onto=self.tip(base))
        self.pulls[pull.number] = pull
        return pull

    @property
    def url(self):
        return f"https://{self.github.host}/{self.path}.git"

    def clone(self, folder, *options):
        """Its remote has GitHub's address, which git rewrites to a folder."""
        rewrite = f"url.{self.github.folder.as_uri()}/.insteadOf=https://{self.github.host}/"
        git(self.github.folder, "clone", "-q", "-c", rewrite, *options, self.url, folder)
        return folder


@dataclass(eq=False)
class Pull(Item):
    project: Project
    number: int
    branch: str
    source: Project
    base_branch: str
    title: str = "Add invitations"
    body: str = "Lets a member invite others."
    author: str = "author"
    state: str = "OPEN"
    draft: bool = False
    review_requested: bool = False
    labels: list[str] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)  # name -> SUCCESS, FAILURE, PENDING...
    conversation: list[Said] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    too_large: set[str] = field(default_factory=set)  # paths that are listed without a patch
    head: str = ""
    base: str = ""
    _patches: dict = field(default_factory=dict)

    @property
    def url(self):
        return f"{self.project.url.removesuffix('.git')}/pull/{self.number}"

    def push(self, files, onto=None):
        """A new commit on the branch; `onto` another commit, it is a force-push."""
        ref = f"refs/pull/{self.number}/head"
        self.head = self.project.commit(ref, files, onto or self.head)
        self.base, self.at = self.project.tip(self.base_branch), now()
        git(
            self.project.folder,
            "push",
            "-q",
            self.source.folder,
            f"+{ref}:refs/heads/{self.branch}",
        )

    def patches(self, commit=None):
        """Path -> patch, or None for a file that has none."""
        commit = commit or self.head
        if commit not in self._patches:
            diff = ("diff", "-M", f"{self.base}...{commit}")
            paths = git(self.project.folder, *diff, "--name-only", "-z").split("\0")[:-1]
            parts = re.split(r"(?:^|\n)diff --git ", git(self.project.folder, *diff))[1:]
            self._patches[commit] = {
                path: part[part.index("\n@@ ") + 1 :] if "\n@@ " in part else None
                for path, part in zip(paths, parts, strict=True)
            }
        found = self._patches[commit]
        return {path: None if path in self.too_large else found[path] for path in found}

    def hunk_for(self, commit, path, side, start, line):
        """The hunk that shows these lines; empty for a whole file."""
        patches = self.patches(commit)
        if path not in patches:
            raise Refused("Path could not be resolved")
        if line is None:
            return ""
        if start is not None and start >= line:
            raise Refused("The start line must precede the end line")
        for hunk in re.split(r"(?m)^(?=@@ )", patches[path] or "")[1:]:
            first, count = re.search(
                rf" \{'-' if side == 'LEFT' else '+'}(\d+),?(\d*)", hunk
            ).groups()
            if int(first) <= (start or line) <= line < int(first) + int(count or 1):
                return hunk
        raise Refused("Line could not be resolved")

    def pending(self, author=ME):
        return next((r for r in self.reviews if (r.author, r.state) == (author, "PENDING")), None)

    def begin_review(self, author=ME, body="", commit=None):
        if self.pending(author):
            raise Refused("User can only have one pending review per pull request")
        self.reviews.append(Review(author, body, commit or self.head))
        return self.reviews[-1]

    def add_thread(self, review, body, path, line=None, start=None, side="RIGHT"):
        hunk = self.hunk_for(review.commit, path, side, start, line)
        thread = Thread(path, side, start, line, review.commit, hunk)
        self.add_reply(review, thread, body)
        self.threads.append(thread)
        return thread

    def add_reply(self, review, thread, body):
        if review.state != "PENDING":
            raise Refused("Review has already been submitted")
        thread.comments.append(Comment(review.author, self.stored(body), review, thread))

    def stored(self, body):
        if len(body) > BODY_CHARACTERS:
            raise Refused("Body is too long (maximum is 65536 characters)")
        return body.replace("\n", "\r\n") if self.project.github.crlf else body

    def submit(self, review, event="COMMENT", body=""):
        if review.state != "PENDING":
            raise Refused("Review has already been submitted")
        if event != "COMMENT" and review.author == self.author:
            raise Refused("Can not approve or request changes on your own pull request")
        states = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
        review.body, review.submitted_at = self.stored(body), now()
        review.state = states.get(event, "COMMENTED")

    def delete(self, comments):
        for comment in comments:
            comment.thread.comments.remove(comment)
        self.threads[:] = [thread for thread in self.threads if thread.comments]

    def comments_of(self, review):
        return [c for thread in self.threads for c in thread.comments if c.review is review]

    def lines_now(self, thread):
        """Start and end at the head, or None once the lines have changed."""
        if thread.line is None or thread.side == "LEFT" or thread.commit == self.head:
            return thread.start, thread.line
        moved, first = 0, thread.start or thread.line
        diff = git(self.project.folder, "diff", "-U0", thread.commit, self.head, "--", thread.path)
        for at, removed, added in re.findall(r"(?m)^@@ -(\d+),?(\d*) \+\d+,?(\d*)", diff):
            at, removed, added = int(at), int(removed or 1), int(added or 1)
            if at + max(removed, 1) <= first:
                moved += added - removed
            elif at + (removed == 0) <= thread.line:
                return None
        return thread.start and thread.start + moved, thread.line + moved

    # What other people do, and what a test looks at.

    def remark(self, body, path, line=None, *, author="teammate", replies=(), **where):
        """A thread that someone has published. `replies` are (author, body)."""
        review = self.begin_review(author)
        thread = self.add_thread(review, body, path, line, **where)
        self.submit(review)
        for replier, text in replies:
            self.add_reply(review := self.begin_review(replier), thread, text)
            self.submit(review)
        return thread

    def say(self, body, author="teammate"):
        self.conversation.append(Said(author, body))

    @property
    def my_reviews(self):
        return [r for r in self.reviews if r.author == ME and r.state != "PENDING"]

    @property
    def my_comments(self):
        """Mine that everybody can see."""
        return [comment for review in self.my_reviews for comment in self.comments_of(review)]
