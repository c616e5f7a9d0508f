"""Remakes the pictures from the real viewer: `python -m docs.images.make`, with the dev extra."""

import tempfile
from pathlib import Path

from tests.support.repos import ADIFF
from tests.tui import picture
from tests.tui.driver import Terminal


def comment(viewer, keys, text, answered):
    viewer.press(keys + " c")
    viewer.paste(text)
    viewer.press("ctrl+s")
    viewer.see(answered)


def save(viewer, name):
    viewer.wait(lambda: "? keys" in viewer.lines[-1] and "● agent" in viewer.lines[0])
    while viewer.read(1):
        pass
    Path(__file__).with_name(name).write_text(picture.svg(viewer.screen))


with tempfile.TemporaryDirectory() as home:
    settings = {"HOME": home, "XDG_CONFIG_HOME": home, "ADIFF_RUNTIME_DIR": home}
    with Terminal([ADIFF, "demo"], home, size=(144, 36), env=settings) as viewer:
        viewer.see("3 agents listening")
        viewer.press("/ a d d - i n v enter f R E A D M E enter m f t e a m s enter m [")
        comment(
            viewer, ": 2 2 enter v j j j j j", "Three error types for one refusal.", "1 for you"
        )
        viewer.press("a d")
        viewer.see_no("1 for you")
        comment(
            viewer,
            "/ r a n d i n t enter escape",
            "Six digits from `random` can be guessed.",
            "1 for you",
        )
        viewer.press("a")
        save(viewer, "viewer.svg")
        viewer.press("Q")
        viewer.finish()
