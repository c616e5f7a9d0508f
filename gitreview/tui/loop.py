"""The one loop: wait for a key or for news, update the state, paint what changed."""

import contextlib
import gc
import os
import select
import signal
import time
from collections import deque
from functools import partial

from gitreview.actions.preferences import Preference, list_preferences
from gitreview.errors import ReviewError
from gitreview.tui import update
from gitreview.tui.commands import composing, keymap, outside
from gitreview.tui.links import Links
from gitreview.tui.state import State, Tab
from gitreview.tui.terminal.device import KEYBOARD, Device
from gitreview.tui.terminal.keys import Background, Decoder, Input, Key, Mouse, Paste
from gitreview.tui.terminal.painter import Painter
from gitreview.tui.view import frame
from gitreview.tui.workers import Workers

_LONGEST_HOLD = 10.0  # seconds that keys typed ahead wait for what they act on
_LAST_WRITES_SECONDS = 10.0
_FRAME_SECONDS = 0.03  # a burst of keys is painted at least this often
_NEVER_HELD = ("quit", "suspend")


def read_preferences() -> list[Preference]:
    return list_preferences(keymap.DEFAULTS)


class Loop:
    def __init__(self, tab: Tab, preferences: list[Preference], device: Device) -> None:
        self.device = device
        self.workers = Workers()
        self.state = State(tab, preferences, device.size(), self.workers.post)
        self.links = Links(self.state, self.workers)
        self.decoder = Decoder(device.name_sequence)
        self.typed: deque[Key | Paste | Mouse] = deque()
        self.last_input = self.last_handled = time.monotonic()
        self.painter: Painter | None = None
        self.painted_as: object = None
        keymap.bind(self.state)

    def run(self) -> None:
        self._catch_signals()
        self.device.enter()
        try:
            self._read_keys()
            update.settle(self.state)
            self._paint()
            self.links.meet_agents()
            gc.collect()
            gc.freeze()  # later collections are short, since they skip the modules
            gc.set_threshold(2_000, 5, 5)
            while not self.state.done:
                self._start_work()
                if self._wait():
                    self._update()
                    self._paint()
        except OSError:
            if os.isatty(KEYBOARD):  # otherwise the terminal has gone, which is an end like any
                raise
        finally:
            self.device.close()
            self._finish_writes()
            self.links.close()

    def _catch_signals(self) -> None:
        state, post = self.state, self.workers.post

        def interrupted(*_: object) -> None:
            if not self.device.is_lent:  # else it was meant for the editor
                post(partial(outside.quit_viewer, state))

        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda *_: post(partial(outside.quit_viewer, state)))
        for ending in (signal.SIGINT, signal.SIGQUIT):
            signal.signal(ending, interrupted)
        for redraw in (signal.SIGWINCH, signal.SIGCONT):
            signal.signal(redraw, lambda *_: post(self._start_afresh))
        signal.signal(signal.SIGTSTP, lambda *_: post(partial(outside.suspend, state)))
        # Whichever thread a signal lands on, this one wakes to handle it.
        signal.set_wakeup_fd(self.workers.wake_fd, warn_on_full_buffer=False)

    def _start_afresh(self) -> None:
        self.state.size, self.painter = self.device.size(), None

    def _start_work(self) -> None:
        self.links.keep_up()
        while self.state.jobs:
            self.workers.start(self.state.jobs.pop(0))

    def _wait(self) -> bool:
        """Until something happens. Says whether anything did."""
        state, now = self.state, time.monotonic()
        ends = [shown.until - time.time() for shown in (state.notice, state.activity) if shown]
        if state.wake_at:
            ends.append(state.wake_at - time.time())
        if self.typed:
            ends.append(self.last_handled + _LONGEST_HOLD - now if self._holds_keys() else 0)
        if (patience := self.decoder.patience) is not None:
            ends.append(self.last_input + patience - now)
        timeout = max(min(ends), 0) if ends else self.links.patience()
        ready = select.select([KEYBOARD, self.workers, *self.links.sources()], [], [], timeout)[0]
        self._read_keys()
        return self.links.answer(ready) or bool(ready or ends)

    def _read_keys(self) -> None:
        inputs: list[Input] = []
        if select.select([KEYBOARD], [], [], 0)[0]:
            data = os.read(KEYBOARD, 65536)
            self.state.done |= not data
            inputs, self.last_input = self.decoder.feed(data), time.monotonic()
        elif (wait := self.decoder.patience) and time.monotonic() >= self.last_input + wait:
            inputs = self.decoder.flush()
        if not self.typed:
            self.last_handled = time.monotonic()
        for event in inputs:
            if isinstance(event, Background):
                self.device.background = event.colour
            else:
                self.typed.append(event)

    def _update(self) -> None:
        state, began = self.state, time.monotonic()
        for message in self.workers.messages():
            message()
        self._run_effects()
        update.settle(state)
        while self.typed and not state.done and time.monotonic() < began + _FRAME_SECONDS:
            if self._holds_keys() and time.monotonic() < self.last_handled + _LONGEST_HOLD:
                break
            self._handle_next()
        if self.typed and not self._holds_keys() and self.last_handled < began:
            self._handle_next()  # however slow the rest was, keys get their turn

    def _handle_next(self) -> None:
        update.handle(self.state, self.typed.popleft())
        self.last_handled = time.monotonic()
        self._run_effects()
        update.settle(self.state)

    def _run_effects(self) -> None:
        while self.state.effects:
            try:
                self.state.effects.pop(0)(self.device)
            except ReviewError as error:
                self.state.complain(error)

    def _holds_keys(self) -> bool:
        state, first = self.state, self.typed[0]
        command = keymap.command_for(state, first.name) if isinstance(first, Key) else None
        name = command.name if command and not state.dialog else ""
        if any(job.holds_keys for job in (*state.jobs, *self.workers.running)):
            return name not in _NEVER_HELD
        return update.is_loading(state) and name not in (*_NEVER_HELD, "next-file", "previous-file")

    def _paint(self) -> None:
        state, device = self.state, self.device
        if state.done:
            return
        looks = state.preferences["theme"], device.background, device.entries
        if self.painter is None or looks != self.painted_as:
            self.painter, self.painted_as = Painter(device.terminal, device.theme(looks[0])), looks
            if state.size != device.size():
                state.size = device.size()
                update.settle(state)
        device.set_mouse(state.on("mouse"))
        device.write(self.painter.paint(frame.draw(state, keymap.footer(state))))

    def _finish_writes(self) -> None:
        """Nothing that was typed or sent is left behind, however the viewer ends."""
        state, deadline = self.state, time.monotonic() + _LAST_WRITES_SECONDS
        while time.monotonic() < deadline:
            composing.keep_all_unsent(state)
            while state.jobs:
                if (job := state.jobs.pop(0)).lane == "review":
                    self.workers.start(job)
            if all(job.lane != "review" for job in self.workers.running):
                return
            select.select([self.workers], [], [], 1)
            with contextlib.suppress(Exception):
                for message in self.workers.messages():
                    message()
