"""Parks two threads, for py-spy dump."""

import threading
import time


def doze(depth: int) -> None:
    if depth > 0:
        doze(depth - 1)
    time.sleep(20)


threading.Thread(target=doze, args=(1,), name="keeper").start()
doze(0)
