"""The user's preferences file, in git-config syntax."""

import os

from gitreview.errors import StoreUnreadable, StoreUnwritable, pasteable
from gitreview.git.config import LIST, Config
from gitreview.git.process import Git
from gitreview.text import decode


def path() -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.abspath(os.path.join(folder, "adiff", "config"))


def read() -> dict[str, str]:
    """Names are in lower case, as git gives them."""
    if not os.path.exists(path()):
        return {}
    code, out, err = Git("/").start(*LIST, "--file", path()).result()
    if code:
        edit = pasteable("git", "config", "--file", path(), "--edit")
        raise StoreUnreadable(decode(err).strip(), f"Mend the file with {edit}.")
    return {name.removeprefix("adiff."): values[-1] for name, values in Config(out).values.items()}


def write(name: str, value: str) -> None:
    setting = name if "." in name else f"adiff.{name}"
    try:
        os.makedirs(os.path.dirname(path()), exist_ok=True)
        change = ("config", "--file", path(), "--replace-all", "--", setting, value)
        code, _, err = Git("/").start(*change).result()
        if code:
            raise OSError(decode(err).strip())
    except OSError as error:
        raise StoreUnwritable(
            f"The preference could not be saved: {error}", f"Allow writing to {path()}."
        ) from error
