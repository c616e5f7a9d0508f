"""Every command. The key map, the footer, the help and the palette are all made from this."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gitreview.tui.commands import (
    composing,
    finding,
    moving,
    outside,
    projects,
    pulls,
    selecting,
    sharing,
    showing,
    talking,
)
from gitreview.tui.state import State

Contexts = tuple[str, ...]
HOME, DIFF, TYPING = ("home",), ("diff",), ("typing",)
REVIEW = ("diff", "files", "threads")
BOTH = HOME + REVIEW


class Command(NamedTuple):
    name: str  # its preference is `key.<name>`
    keys: str
    about: str
    where: Contexts
    run: Callable[[State], None]


def _do(
    name: str, keys: str, about: str, where: Contexts, run: Callable[..., None], **settings: object
) -> Command:
    return Command(name, keys, about, where, partial(run, **settings))


def _help(state: State) -> None:
    from gitreview.tui.commands import keymap

    keymap.show_help(state)


def _palette(state: State) -> None:
    from gitreview.tui.commands import keymap

    keymap.show_palette(state)


def _open(state: State) -> None:
    (showing.open_here if state.tab.review else moving.open_entry)(state)


def _search(state: State) -> None:
    (finding.search if state.tab.review else showing.filter_home)(state)


GROUPS = {
    "Moving": [
        _do("down", "j down", "Down", BOTH, moving.move, by=1),
        _do("up", "k up", "Up", BOTH, moving.move, by=-1),
        _do("top", "g home", "To the top", BOTH, moving.move, by=-moving.FAR),
        _do("bottom", "G end", "To the bottom", BOTH, moving.move, by=moving.FAR),
        _do("half-down", "ctrl+d", "Half a page down", BOTH, moving.page, share=0.5),
        _do("half-up", "ctrl+u", "Half a page up", BOTH, moving.page, share=-0.5),
        _do("page-down", "pagedown ctrl+f", "A page down", BOTH, moving.page, share=1),
        _do("page-up", "pageup ctrl+b", "A page up", BOTH, moving.page, share=-1),
        _do("read-on", "space", "A page down, then the next file", BOTH, moving.read_on),
        _do("left", "h left", "Pan left, or close a folder", REVIEW, moving.sideways, by=-1),
        _do("right", "l right", "Pan right, or open a folder", REVIEW, moving.sideways, by=1),
        _do("next-file", "]", "Next file", REVIEW, moving.step_page, by=1),
        _do("previous-file", "[", "Previous file", REVIEW, moving.step_page, by=-1),
        _do("next-change", "}", "Next change", REVIEW, moving.step_change, by=1),
        _do("previous-change", "{", "Previous change", REVIEW, moving.step_change, by=-1),
        _do("next-thread", "n", "Next thread, or search match", REVIEW, moving.step_talk, by=1),
        _do(
            "previous-thread",
            "N",
            "Previous thread, or search match",
            REVIEW,
            moving.step_talk,
            by=-1,
        ),
        _do("next-answer", "a", "Next thread that waits for you", REVIEW, moving.next_answer),
        _do("find-file", "f", "Go to a file", REVIEW, finding.find_file),
        _do("go-to-line", ":", "Go to a line", REVIEW, finding.go_to_line),
        _do("search", "/", "Search the diff, or filter branches", BOTH, _search),
        _do("overview", "#", "Overview, or the pull request's page", REVIEW, pulls.show_overview),
        _do("next-pane", "tab", "Next pane", REVIEW, moving.next_pane, by=1),
        _do("previous-pane", "shift+tab", "Previous pane", REVIEW, moving.next_pane, by=-1),
        _do("open", "enter", "Open what is under the cursor", BOTH, _open),
    ],
    "Talking": [
        _do("select", "v", "Select lines", DIFF, selecting.select),
        _do("select-change", "V", "Select the change", DIFF, selecting.select_change),
        _do("other-side", "o", "Choose the old or the new side", DIFF, selecting.other_side),
        _do("comment", "c", "Comment on the lines", REVIEW, composing.comment),
        _do("comment-file", "i", "Comment on the file", REVIEW, composing.comment_on_file),
        _do(
            "comment-review",
            "I",
            "Comment on the whole review",
            REVIEW,
            composing.comment_on_review,
        ),
        _do("suggest", "S", "Suggest a change to the lines", DIFF, composing.suggest),
        _do("reply", "R r", "Reply", REVIEW, composing.reply),
        _do("edit", "E", "Edit what you last said", REVIEW, composing.edit),
        _do("settle", "d", "Settle the thread, or reopen it", REVIEW, talking.settle),
        _do("settle-read", "D", "Settle every answer you have read", REVIEW, talking.settle_read),
        _do("remove", "X", "Remove the comment", REVIEW, talking.remove),
        _do("undo", "u", "Undo", REVIEW, talking.undo),
        _do(
            "hold",
            "H",
            "Hold new comments, or send at once",
            REVIEW,
            showing.toggle,
            preference="hold",
        ),
        _do("release", "C", "Send what is held or drafted", REVIEW, pulls.release_or_send),
        _do("accept", "A", "Hand someone's thread to my agent", REVIEW, talking.accept),
        _do("ask", "@", "Ask my agent, in private", REVIEW, composing.ask),
        _do("mark", "m", "Mark as read, or unmark", REVIEW, talking.mark),
        _do("mark-and-go", "M", "Mark as read and go on", REVIEW, talking.mark_and_go),
    ],
    "Typing": [
        _do("send", "ctrl+s alt+enter ctrl+enter", "Send", TYPING, composing.send),
        _do("send-later", "ctrl+l", "Hold it for later", TYPING, composing.send, hold=True),
        _do("edit-text", "ctrl+x ctrl+g", "Go on in $EDITOR", TYPING, outside.edit_text),
        _do("put-aside", "escape ctrl+c", "Close, keeping the text", TYPING, composing.put_aside),
    ],
    "Showing": [
        _do("more-context", "+ =", "More context", REVIEW, showing.step_context, by=1),
        _do("less-context", "-", "Less context", REVIEW, showing.step_context, by=-1),
        _do("whole-file", "F", "The whole file", REVIEW, showing.whole_file),
        _do("since", "t", "Since I read it, or the full diff", REVIEW, showing.since_read),
        _do("split", "|", "Side by side", REVIEW, showing.toggle, preference="split"),
        _do("wrap", "w", "Wrap long lines, or pan", REVIEW, showing.toggle, preference="wrap"),
        _do(
            "whitespace",
            "W",
            "Hide or show whitespace changes",
            REVIEW,
            showing.toggle,
            preference="whitespace",
        ),
        _do("zoom", "z", "The diff alone", REVIEW, showing.zoom),
        _do("layers", "s", "Swap files for layers", REVIEW, showing.swap_layers),
        _do("ask-for-layers", "L", "Ask the agent for layers", REVIEW, talking.ask_for_layers),
        _do("view", "b", "Choose what to look at", REVIEW, showing.pick_view),
        _do("base", "B", "Choose the base", REVIEW, showing.pick_base),
        _do("next-commit", ">", "Next commit", REVIEW, showing.step_commit, by=1),
        _do("previous-commit", "<", "Previous commit", REVIEW, showing.step_commit, by=-1),
        _do("pause", "Z", "Pause or follow edits", REVIEW, showing.pause),
        _do("reload", "ctrl+r", "Read everything again", BOTH, showing.reload),
        _do("all-branches", "a", "Also branches with no worktree", HOME, showing.all_branches),
    ],
    "Elsewhere": [
        _do("copy", "y", "Copy the lines, thread or path", REVIEW, outside.copy_here),
        _do("copy-review", "Y", "Copy the review as Markdown", REVIEW, talking.copy_review),
        _do("editor", "e", "Open $EDITOR at the line", REVIEW, outside.edit_file),
        _do("fetch", "p", "Fetch teammates' reviews", BOTH, sharing.fetch),
        _do("push", "P", "Share this review", REVIEW, sharing.push),
        _do("project", "T", "Open another project in a tab", BOTH, projects.pick),
        _do("next-tab", ")", "Next tab", BOTH, moving.step_tab, by=1),
        _do("previous-tab", "(", "Previous tab", BOTH, moving.step_tab, by=-1),
        _do("home", "~", "All branches", REVIEW, moving.go_home),
        _do("preferences", ",", "Preferences", BOTH, showing.show_preferences),
        _do("keys", "? f1", "Keys", BOTH, _help),
        _do("palette", "ctrl+p", "Run any command", BOTH, _palette),
        _do("cancel", "escape", "End the selection or search", BOTH, moving.cancel),
        _do("back", "q", "Back, and from home, quit", BOTH, moving.back),
        _do("quit", "Q ctrl+c", "Quit", BOTH, outside.quit_viewer),
        _do("suspend", "ctrl+z", "Suspend", BOTH + TYPING, outside.suspend),
    ],
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
