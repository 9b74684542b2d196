"""The process between hotorder and a profiled program. It ends when all of the program's have.

It adopts their orphans as a child subreaper, so it knows of every descendant, whatever that does
to its session, its descriptors or its environment. execute.py runs this file as a script with all
signals blocked, and the two exchange a request and a result through one open file.
"""

import ctypes
import marshal
import os
import resource
import signal
import sys
from math import inf
from time import monotonic

PASSED_ON = (signal.SIGINT, signal.SIGTERM)
"""The signals that ask the program to stop. It may do so cleanly, and then its counts are kept."""
KILL_ALL = signal.SIGUSR1
"""From hotorder, this signal ends the run at once. The kernel sends it if hotorder dies."""
GRACE = 3
"""The seconds that processes get to end by themselves, once the run is to stop."""
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main(channel: int) -> None:
    os.set_inheritable(channel, False)
    with open(channel, "r+b") as file:
        parent, seconds, *program = marshal.load(file)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it were ignored, no status would be kept
        libc = ctypes.CDLL(None)
        libc.prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
        libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(KILL_ALL))
        if os.getppid() == parent:
            status = _Run(_start(*program), parent).wait(monotonic() + (seconds or inf))
            _kill_all()
            file.seek(0)
            marshal.dump(status, file)


def _start(
    command: list[str], environment: dict[str, str], limits: dict[int, tuple[int, int]]
) -> int:
    """The program's process, with its signals as a shell would leave them."""
    if process := os.fork():
        return process
    try:
        if limits:  # nobody attends this run, so it keeps out of the terminal's reach
            os.setsid()
        for kind, limit in limits.items():
            resource.setrlimit(kind, limit)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        os.execve(command[0], command, environment)
    except (OSError, ValueError) as error:
        print(f"hotorder: {error}", file=sys.stderr)
    finally:
        os._exit(127)


class _Run:
    def __init__(self, program: int, parent: int) -> None:
        self._program, self._parent = program, parent
        self._status: int | None = None
        self._ended = inf
        self._signalled: dict[int, float] = {}
        """When each of the signals that are passed on last came."""

    def wait(self, timeout: float) -> int | None:
        """The program's exit status or negated signal, or None if the `timeout` came first."""
        told = False
        while self._reap() and (self._status or 0) >= 0 and monotonic() < self._stop():
            if monotonic() > timeout:
                return None
            if not told and monotonic() > self._ended + GRACE:
                left = ", ".join(f"{name} ({process})" for process, name in _children().items())
                print(f"hotorder: waiting for {left}; Ctrl-C ends the run", file=sys.stderr)
                told = True
            event = signal.sigtimedwait([signal.SIGCHLD, KILL_ALL, *PASSED_ON], 0.2)
            if event and event.si_signo in PASSED_ON:
                self._pass_on(event.si_signo, event.si_pid)
            if event and event.si_signo == KILL_ALL and event.si_pid == self._parent:
                break
        return -signal.SIGKILL if self._status is None else self._status

    def _reap(self) -> bool:
        """Whether any process is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._program:
                    self._status, self._ended = os.waitstatus_to_exitcode(ended[1]), monotonic()
        except ChildProcessError:
            return False
        return True

    def _stop(self) -> float:
        """When to wait no longer. After Ctrl-C the program itself may take as long as it likes."""
        terminated = self._signalled.get(signal.SIGTERM, inf)
        interrupted = max(self._signalled.get(signal.SIGINT, inf), self._ended)
        return min(terminated, interrupted) + GRACE

    def _pass_on(self, number: int, sender: int) -> None:
        """Ctrl-C reaches the whole process group, and the program must not get it twice."""
        if sender == self._parent and monotonic() > self._signalled.get(number, -inf) + 1:
            _signal_children(number)
        self._signalled[number] = monotonic()


def _kill_all() -> None:
    """Each child that dies leaves its own children to us."""
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                _signal_children(signal.SIGKILL)
                os.wait()
    except ChildProcessError:
        return


def _signal_children(number: int) -> None:
    for process in _children():
        os.kill(process, number)


def _children() -> dict[int, str]:
    """The name of each child process. Until we reap one, its number cannot be given to another."""
    children = {}
    for process in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{process}/stat", errors="replace") as file:
                name, _, fields = file.read().partition("(")[2].rpartition(")")
        except OSError:  # it has ended, or is another user's
            continue
        if fields.split()[1:2] == [str(os.getpid())]:
            children[int(process)] = name
    return children


if __name__ == "__main__":
    main(int(sys.argv[1]))
