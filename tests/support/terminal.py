"""Our output as a terminal gets it."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

# As bytes, since one is not UTF-8. What each must become is in AWKWARD_TEXTS.
AWKWARD_NAMES = [b'say "hi"', b"back\\slash", b"semi;colon", b"two\nlines", b"\x1b[31mred",
                 b"</script>", b"=1+1", "λ→日本".encode(), b"bad\xffbyte", b"", b"it's a|b"]
AWKWARD_TEXTS = [name.decode(errors="replace") for name in AWKWARD_NAMES]


def on_terminal(*command, columns=80, env=None):
    """What a command, which must succeed, writes on a terminal of that width."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    plain = {name: value for name, value in os.environ.items()
             if name not in ("COLUMNS", "NO_COLOR")}
    settings = plain | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | (env or {})
    output = b""
    with subprocess.Popen(command, stdout=theirs, env=settings) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux says that the other side has closed
            while piece := os.read(ours, 65536):
                output += piece
    os.close(ours)
    assert process.returncode == 0
    return output.decode().replace("\r\n", "\n")


def without_colour(text):
    return re.sub(r"\x1b\[\d+m", "", text)


def width(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1
               for character in line if not unicodedata.combining(character))
