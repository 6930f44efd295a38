"""Serves requests until standard input closes, which it does when Blender ends in any way."""

import json
import os
import queue
import threading
import traceback
from typing import Any

from ..errors import RoomwrightError
from ..processes import kill_family


def main() -> None:
    # Libraries print, and nothing but answers may reach the pipe.
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    # On Windows, loading a DLL hangs while another thread reads the standard handle itself.
    source = os.fdopen(os.dup(0), "rb", buffering=2**20)  # in few reads, as each must wait for the busy main thread
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in source:
            requests.put(line)
        kill_family(os.getpid())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    from .calls import CALLS  # only now, so that Blender never waits on a full pipe

    while True:
        request = json.loads(requests.get())
        answer: dict[str, Any] = {"id": request["id"]}
        try:
            answer["result"] = CALLS[request["call"]](**request["arguments"])
        except RoomwrightError as error:
            answer["error"] = str(error)
        except Exception as error:  # a fault of ours, which need not end the worker
            answer["traceback"] = traceback.format_exc()
            answer["error"] = f"{request['call']} failed unexpectedly ({type(error).__name__}: {error})"
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
