"""How many threads draw, and what a fork does to them."""

import operator
import os

from . import _core

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_core.before_fork, after_in_parent=_core.after_fork_in_parent, after_in_child=_core.after_fork_in_child
    )


def thread_count(threads: int | None = None) -> int:
    """Return `threads`, or else $RASTILE_THREADS, or else the number of cores that the process may use."""
    if threads is None:
        threads = int(os.environ.get("RASTILE_THREADS") or _core.cores())
    if operator.index(threads) < 1:
        raise ValueError(f"there must be at least one thread, not {threads}")
    return operator.index(threads)
