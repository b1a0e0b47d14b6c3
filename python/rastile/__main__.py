"""The `rastile` command, which `python -m rastile` also runs."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would only take note of Ctrl-C until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
