"""Writes when each task started, in nanoseconds, to the file that BENCH_TASK_STARTS names."""

import os
import time
from pathlib import Path

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "task_starts"

    def __init__(self):
        super().__init__()
        self.starts = []

    def v2_playbook_on_task_start(self, task, is_conditional):
        self.starts.append(str(time.monotonic_ns()))

    def v2_playbook_on_stats(self, stats):
        Path(os.environ["BENCH_TASK_STARTS"]).write_text("\n".join(self.starts))
