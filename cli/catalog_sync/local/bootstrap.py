"""A function's process. Each line of its input is a call, and each line of its output an answer.

It runs as a script, with nothing but the standard library and the function's own code.
"""

import io
import json
import os
import sys
import time
import traceback
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any


class Context:
    function_version = "$LATEST"

    def __init__(self, call: dict[str, Any]) -> None:
        self.function_name = os.environ["AWS_LAMBDA_FUNCTION_NAME"]
        self.memory_limit_in_mb = os.environ["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"]
        self.invoked_function_arn = call["arn"]
        self.aws_request_id = call["requestId"]
        self._deadline: float = call["deadline"]

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int((self._deadline - time.time()) * 1000))


def listen(calls: "SimpleQueue[bytes]") -> None:
    for line in sys.stdin.buffer:
        calls.put(line)
    # The emulator has gone. Work that went on would meet the next one's workers.
    os._exit(0)


def main() -> None:
    handler, *folders = sys.argv[1:]
    module, _, name = handler.rpartition(".")
    sys.path[:0] = folders
    import msgspec  # From the function's layer. It reads a large event in half the time.

    answers, log, calls = os.fdopen(os.dup(1), "w"), io.StringIO(), SimpleQueue[bytes]()
    os.dup2(2, 1)
    sys.stdout = sys.stderr = log
    Thread(target=listen, args=(calls,), daemon=True).start()
    while True:
        call = msgspec.json.decode(calls.get())
        try:
            result = getattr(import_module(module), name)(call["event"], Context(call))
            answer = json.dumps({"result": result, "log": log.getvalue()})
        except Exception as error:
            answer = json.dumps({"error": repr(error), "log": log.getvalue() + traceback.format_exc()})
        log.seek(0)
        log.truncate()
        answers.write(answer + "\n")
        answers.flush()


if __name__ == "__main__":
    main()
