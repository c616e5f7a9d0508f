"""The actions word their remedies for the command line. These say them in terms of tools."""

import re

from gitreview import errors
from gitreview.actions.views import SPELLINGS

_AGAINST = "pass `review` against:REV to the tools that take it"
_PHRASES = [
    (r"--review takes .*", f"`review` takes branch, {SPELLINGS}."),
    (r", or pass `--base auto`", ""),
    (r"(?:name a|choose a nearer) base with --base", _AGAINST),
    (r"^Name a base with --base.*", f"Ask the reviewer to set a base, or {_AGAINST}."),
    (r", or use the MCP tools of .*", "."),
]
_BY_KIND = {
    errors.UnknownFile: "Give a path from the repository's root. "
    "review_status lists the changed files.",
    errors.UnselectableRange: "Check `line`, `line_end` and `side` against get_diff.",
    errors.FileMoved: "Read the file again with get_diff.",
    errors.UnknownComment: "Give a whole `id` from get_comments.",
    errors.UnknownRemark: "Give a whole `id` from get_comments.",
    errors.UnknownDraft: "Leave it. get_comments lists the drafts that can still be changed.",
    errors.UnknownBranch: "Give a `project` that review_status lists.",
    errors.NoLayers: "Leave the id out. review_status lists the walkthroughs.",
    errors.NoPullRequest: "Give the pull request's `number`.",
    errors.NotARepository: "Give the path of a folder in a git repository.",
    errors.ReviewerOnly: "Leave this to the reviewer.",
    errors.BadOption: "Check the arguments against the tool's description.",
}
_OTHER_PROGRAM = re.compile(r"`(?:git|gh) [^`]*`")
_OPTION = re.compile(r"(?<![\w/-])--[a-z]")


def for_tools(error: errors.ReviewError) -> str:
    suggestion = error.suggestion
    for phrase, instead in _PHRASES:
        suggestion = re.sub(phrase, instead, suggestion)
    if _OPTION.search(_OTHER_PROGRAM.sub("", suggestion)):
        return _BY_KIND.get(type(error), suggestion)
    return suggestion
