"""learnmd on a pseudo-terminal, read as a person would: by what is on the screen."""

import os
import signal
import sys
import time

import pexpect
import pyte

DOWN, ENTER, ESCAPE, CTRL_C, CLEAR_LINE = "\x1b[B", "\r", "\x1b", "\x03", "\x15"


class Terminal:
    def __init__(self, cwd, *arguments, rows=50, columns=160):
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.Stream(self.screen)
        self.printed = ""
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "updater", *arguments],
            cwd=str(cwd),
            env=os.environ | {"TERM": "xterm"},
            dimensions=(rows, columns),
            encoding="utf-8",
            # A suite that runs in the background inherits an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def until(self, condition):
        end = time.monotonic() + 60
        while not condition():
            assert self._read() and time.monotonic() < end, self.text
        return self.text

    def sees(self, text):
        return self.until(lambda: text in self.text)

    def types(self, keys, then=""):
        self.child.send(keys)
        return self.sees(then)

    def ends(self, status=0):
        end = time.monotonic() + 60
        while self._read():
            assert time.monotonic() < end, self.text
        self.child.close()
        assert self.child.exitstatus == status, self.text
        return self.text

    def _read(self):
        try:
            data = self.child.read_nonblocking(65536, 0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.printed += data
        # pyte has no second screen, so leaving it is played as clearing the only one.
        self._stream.feed(data.replace("\x1b[?1049l", "\x1b[2J\x1b[H").replace("\x1b[?1049h", "\x1b[2J"))
        return True
