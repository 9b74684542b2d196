"""Stopping `hotorder profile` while its program runs."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from hotorder import api

SERVER = """
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
volatile sig_atomic_t stopping;
void on_signal(int number) { stopping = 1; }
void shut_down(void) { usleep(300000); }
int main(void) {
  SETUP;
  puts("ready");
  fflush(stdout);
  while (!stopping) usleep(1000);
  shut_down();
  return 5;
}"""
CLEAN = "signal(SIGINT, on_signal); signal(SIGTERM, on_signal)"
DAEMON = "if (!fork()) { setsid(); signal(SIGTERM, SIG_IGN); for (;;) pause(); }"


@contextmanager
def serving(shop, setup):
    """`hotorder profile` in a process group of its own, as a shell starts it."""
    module = shop.build(SERVER.replace("SETUP", setup))
    (scratch := shop.folder / "scratch").mkdir()
    with subprocess.Popen(
        [f"{sys.prefix}/bin/hotorder", "profile", module, "-o", shop.folder / "p.json"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
            # Standard output ends only when every process of the program has.
            assert select.select([process.stdout], [], [], 60)[0]
            assert not process.stdout.read()
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL or not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGINT), (os.kill, signal.SIGTERM)],
)
def test_a_server_that_shuts_down_cleanly_gets_the_signal_once_and_a_profile(shop, send, number):
    with serving(shop, CLEAN) as process:
        send(process.pid, number)
        assert process.wait(60) == 5
    profiles = api.load(shop.folder / "p.json")
    assert profiles["on_signal"].blocks == profiles["shut_down"].blocks == [1]


@pytest.mark.parametrize(
    ("setup", "number"),
    [
        (DAEMON, signal.SIGINT),
        (DAEMON, signal.SIGTERM),
        (DAEMON, signal.SIGHUP),
        ("signal(SIGTERM, SIG_IGN)", signal.SIGTERM),
    ],
)
def test_a_run_that_a_signal_ends_says_so_and_leaves_nothing_behind(shop, setup, number):
    with serving(shop, setup) as process:
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert process.stderr.read() == f"hotorder: stopped by {number.name}\n"
    assert not (shop.folder / "p.json").exists()


def test_the_program_does_not_outlive_a_hotorder_that_is_killed(shop):
    with serving(shop, DAEMON) as process:
        process.kill()


def test_ctrl_c_ends_the_wait_for_a_daemon_and_keeps_the_counts(shop):
    with serving(shop, f"{DAEMON} stopping = 1") as process:
        assert "waiting for a.out" in process.stderr.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 5
    assert api.load(shop.folder / "p.json")["shut_down"].blocks == [1]
