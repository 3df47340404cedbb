"""Settings for the whole of a server's process, which is why no Server makes them."""

import gc
import sys


def tune_process() -> None:
    """Call it once the server has started."""
    # The store's thread needs the interpreter back after each statement, and by default a busy
    # event loop would keep it waiting 5 ms each time. The wait also starts again at each turn of
    # the loop, so a run of turns that are shorter than this can keep it waiting throughout.
    sys.setswitchinterval(0.00005)
    # Nearly all garbage is freed by its count, so frequent collections only walk live matches.
    # But one of the middle generation holds everybody up, by about 0.7 µs for each object.
    gc.freeze()
    gc.set_threshold(20_000, 3, 50)
