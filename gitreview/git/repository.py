"""Finding a repository from any folder in it, and what is true of it as a whole."""

import copy
import os
from functools import cached_property

from gitreview.errors import NotARepository, UnknownWorktree, pasteable
from gitreview.git.config import LIST, Config
from gitreview.git.folders import ObjectFolders
from gitreview.git.objects import ObjectReader, object_id
from gitreview.git.process import Git
from gitreview.text import decode, name_text

HEADS = "refs/heads/"
REMOTES = "refs/remotes/"


def short_name(ref: str) -> str:
    return ref.removeprefix(HEADS) if ref.startswith(HEADS) else ref.removeprefix(REMOTES)


class Repository:
    """Config and refs are read once; `renewed` gives a copy that reads them again."""

    def __init__(self, folder: str) -> None:
        try:
            git = Git(os.path.abspath(folder))
        except FileNotFoundError:
            raise NotARepository(
                "The current folder has been deleted.", "Change folder, or give --repo a full path."
            ) from None
        configuring = git.start(*LIST)
        _, out, err = git.start(
            *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
            *("--show-object-format", "--show-toplevel"),  # the last fails where it is bare
        ).result()
        found = os.fsdecode(out).split("\n")[:-1]
        if len(found) < 3:
            configuring.result()
            raise NotARepository(
                f"{git.folder} is not in a git repository that can be read: {decode(err).strip()}",
                "Run it inside a repository, or name one with --repo. "
                f"To try adiff without one, run {pasteable('adiff', 'demo')}.",
            )
        self.git_dir, self.common_dir, self.object_format = found[:3]
        self.root = found[3] if len(found) > 3 else None
        self.folder = self.root or self.git_dir
        self.adiff_dir = os.path.join(self.common_dir, "adiff")
        self.private_dir = os.path.join(self.adiff_dir, "private.git")
        self.git = git.using(self.folder)
        self.folders = ObjectFolders(self.git, self.common_dir, self.private_dir)
        self.objects = ObjectReader(self.folders.reading, lambda: self.folders.scratch)
        self.empty_tree = object_id(self.object_format, "tree", b"")
        self.config = Config(configuring.output())

    def renewed(self) -> "Repository":
        if not os.path.isdir(self.folder):
            listing = pasteable("adiff", "branch", "list", "--repo", self.common_dir)
            raise UnknownWorktree(
                f"{self.folder} has been removed.", f"Its review is kept: see {listing}.", known=[]
            )
        fresh = copy.copy(self)
        fresh.__dict__.pop("_listed_refs", None)
        fresh.read_config_again()
        return fresh

    def read_config_again(self) -> None:
        self.config = Config(self.git.run(*LIST))

    def close(self) -> None:
        self.objects.close()
        self.folders.close()

    @property
    def uses_reftable(self) -> bool:
        return self.config.get("extensions.refstorage") == "reftable"

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    @property
    def branches(self) -> dict[str, str]:
        """The commit of each local and remote-tracking branch, by full ref name."""
        return self._listed_refs[0]

    @property
    def symbolic_refs(self) -> dict[str, str]:
        return self._listed_refs[1]

    @cached_property
    def _listed_refs(self) -> tuple[dict[str, str], dict[str, str]]:
        commits, symbolic = {}, {}
        layout = "--format=%(refname) %(objectname) %(symref)"
        for row in name_text(self.git.run("for-each-ref", layout, HEADS, REMOTES)).split("\n")[:-1]:
            ref, commit, target = row.split(" ")
            if target:
                symbolic[ref] = target
            else:
                commits[ref] = commit
        return commits, symbolic


def list_refs(git: Git, *prefixes: str) -> dict[str, str]:
    rows = name_text(git.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes))
    return {ref: tip for ref, _, tip in (row.partition(" ") for row in rows.split("\n")[:-1])}
