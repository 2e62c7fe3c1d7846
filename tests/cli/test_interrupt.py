"""A link that is interrupted leaves no process behind."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from support import WARPFORT, CompilerTest


def has_forked_itself(pid):
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            fields = status.read_text()
            if f"PPid:\t{pid}\n" in fields and fields.startswith("Name:\twarpfort\n"):
                return True
    return False


class Interrupt(CompilerTest):
    def test_while_nvrtc_compiles(self):
        body = "".join(f"b(i) = 0.5*b(i) + {n}*a(i + {n % 9})\n" for n in range(2000))
        self.write("a.f90", f"real a(99), b(90)\n!$acc parallel loop\ndo i = 1, 90\n{body}end do\nprint *, b\nend\n")
        with subprocess.Popen([WARPFORT, "-acc", "-gpu=cc90", "a.f90"], cwd=self.folder, stderr=subprocess.PIPE,
                              start_new_session=True) as link:
            while not has_forked_itself(link.pid):
                if link.poll() is not None:
                    self.skipTest("NVRTC did not run")
                time.sleep(0.02)
            time.sleep(2.5)  # until NVRTC has handled the signals in its own way
            link.terminate()
            try:
                link.communicate(timeout=30)  # ends when every process has closed the pipe
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(link.pid, signal.SIGKILL)
        self.assertNotIn("a.out", self.files())
