"""Runs a program on a pseudo-terminal, and keeps the screen that a person would see."""

import base64
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time

import pyte

PATIENCE = 60
SEQUENCES = {
    "enter": "\r",
    "tab": "\t",
    "shift+tab": "\x1b[Z",
    "space": " ",
    "backspace": "\x7f",
    # As terminals with the newer keyboard protocols send it: a bare ESC would join the next key.
    "escape": "\x1b[27u",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "home": "\x1b[H",
    "end": "\x1b[F",
    "delete": "\x1b[3~",
    "pageup": "\x1b[5~",
    "pagedown": "\x1b[6~",
}
_FRAME_END = b"\x1b[?2026l"
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[2[23];0;0t")


def sequence(key):
    if key.startswith("alt+"):
        return "\x1b" + sequence(key[4:])
    if key.startswith("ctrl+"):
        return chr(ord(key[5:].upper()) - 64)
    assert len(key) == 1 or key in SEQUENCES, key
    return SEQUENCES.get(key, key)


class Terminal:
    """`background` is its answer when asked for its colour. With None it answers nothing."""

    def __init__(self, command, cwd, *, size=(100, 30), env=None, background=None):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._fed = 0
        self._background = background
        self.master, self.slave = os.openpty()
        os.set_blocking(self.master, False)
        self._set_size(*size)
        self.modes_before = termios.tcgetattr(self.slave)
        inherited = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "COLORFGBG")}
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**inherited, "TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})},
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    def send(self, text):
        data = text if isinstance(text, bytes) else text.encode()
        while data:
            readable, writable, _ = select.select([self.master], [self.master], [], PATIENCE)
            assert readable or writable, f"It reads no more keys:\n{self.text}"
            if readable:
                self.read(0)
            if writable:
                data = data[os.write(self.master, data[:512]) :]

    def press(self, keys):
        """Keys by name, with spaces between."""
        self.send("".join(map(sequence, keys.split())))

    def paste(self, text):
        self.send(f"\x1b[200~{text}\x1b[201~")

    def click(self, column, row):
        self.mouse(0, column, row)
        self.mouse(0, column, row, "m")

    def mouse(self, button, column, row, end="M"):
        self.send(f"\x1b[<{button};{column + 1};{row + 1}{end}")

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def read(self, timeout):
        """Take in what was written, if anything is within the time."""
        if not select.select([self.master], [], [], timeout)[0]:
            return False
        data = os.read(self.master, 1 << 16)
        self.output += data
        if self._background and b"\x1b]11;?" in data:
            colour = "/".join(f"{value:02x}" * 2 for value in self._background)
            os.write(self.master, f"\x1b]11;rgb:{colour}\x1b\\".encode())
        return True

    def wait(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            ended = self.process.poll() is not None
            if not self.read(0 if ended else 0.02):
                assert not ended or condition(), f"It ended before {what}:\n{self.text}"
            assert time.monotonic() < deadline, f"Gave up waiting for {what}:\n{self.text}"
        return result

    def see(self, *texts):
        self.wait(lambda: all(text in self.text for text in texts), repr(texts))

    def see_no(self, text):
        self.wait(lambda: text not in self.text, f"{text!r} to go")

    def see_cursor_on(self, text):
        self.wait(
            lambda: any(text in line for line in self.cursor_lines), f"the cursor on {text!r}"
        )

    def finish(self):
        self.wait(lambda: self.process.poll() is not None, "the end")
        while self.read(0):
            pass
        return self.process.returncode

    @property
    def lines(self):
        # Like a terminal with synchronized output, it never shows half of a frame.
        begun, ended = self.output.rfind(b"\x1b[?2026h"), self.output.rfind(_FRAME_END)
        end = begun if begun > ended else len(self.output)
        if end > self._fed:
            # pyte has no faint text; it keeps blinking, which the viewer never uses.
            fresh = re.sub(
                rb"(\x1b\[0(?:;[1349])*;)2(?=[;m])", rb"\g<1>5", self.output[self._fed : end]
            )
            self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", fresh))
            self._fed = end
        rows = (self.screen.buffer[row] for row in range(self.screen.lines))
        return ["".join(row[at].data for at in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def cursor_lines(self):
        return [line for line in self.lines if "▌" in line]

    @property
    def clipboard(self):
        copies = re.findall(rb"\x1b\]52;c;([^\x07]*)\x07", self.output)
        return base64.b64decode(copies[-1]).decode() if copies else None

    def find(self, text):
        """The column and row where the text starts."""
        row, line = next((row, line) for row, line in enumerate(self.lines) if text in line)
        before, column = line.index(text), 0
        while before > 0 or not self.screen.buffer[row][column].data:
            before -= len(self.screen.buffer[row][column].data)
            column += 1
        return column, row

    def cell(self, text):
        column, row = self.find(text)
        return self.screen.buffer[row][column]

    def _set_size(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
