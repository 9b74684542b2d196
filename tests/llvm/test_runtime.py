"""The profiler on programs that do unusual things to their process, or to the C library."""

import os
import platform

import pytest

from hotorder import api

START = """
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
void tick(void) {}
void *work(void *_) { for (int i = 0; i < 321; i++) tick(); return 0; }
void in_thread(void) { pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }
void in_child(void) { if (!fork()) work(0), _exit(0); }
void use_up_descriptors(void) {
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 20});
  while (dup(2) >= 0);
}
char line[9000];
"""
AGAIN = 'execl(argv[0], "again", "x", (char *)0)'
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


@pytest.mark.parametrize(
    "body",
    [
        AGAIN,
        f'chdir("/"); if (!fork()) {AGAIN}',
        'if (!fork()) execle("/proc/self/exe", "again", "x", (char *)0, (char *[]){0})',
        f"if (!fork()) {{ setsid(); clearenv(); for (int i = 0; i < 999; i++) close(i); {AGAIN};}}",
        'sprintf(line, "(sleep 0.3; env -i %s x) >/dev/null &", argv[0]); system(line)',
        "use_up_descriptors(); in_child()",
        "use_up_descriptors(); in_thread()",
        pytest.param("if (setuid(4242)) abort(); in_child()", marks=as_root),
        pytest.param("if (setuid(4242)) abort(); in_thread()", marks=as_root),
        pytest.param(f"if (setuid(4242)) abort(); {AGAIN}", marks=as_root),
    ],
)
def test_every_process_of_a_run_is_counted(shop, body):
    main = f"int main(int argc, char **argv) {{ if (argc > 1) work(0); else {{ {body}; }} }}"
    profiles, status = api.profile(shop.build(START + main))
    assert (profiles["tick"].blocks, status) == ([321], 0)


def test_a_program_may_define_any_function_of_the_c_library(shop):
    names = """snprintf close open openat mmap mremap munmap getenv syscall lseek write memset
        flock mkstemp ftruncate pthread_atfork pthread_once pthread_mutex_lock pthread_key_create
        pthread_setspecific""".split()
    own = "\n".join(f"long {name}(void) {{ __builtin_trap(); }}" for name in names)
    source = f"int fork(void); {own} void tick(void) {{}} int main(void) {{ fork(); tick(); }}"
    profiles = shop.profile(source, cflags=["-fno-builtin"])
    assert {name: p.blocks[0] for name, p in profiles.items() if p.blocks[0]} == {
        "main": 1,
        "tick": 2,
    }


@pytest.mark.parametrize("ldflags", [[], ["-static"]])
def test_an_ifunc_resolver_is_counted(shop, ldflags):
    source = """static int twice(int x) { return 2 * x; }
        static void *choose(void) { return twice; }
        int scale(int) __attribute__((ifunc("choose")));
        int main(void) { return scale(4) + scale(5); }"""
    profiles, status = api.profile(shop.build(source), ldflags=ldflags)
    assert (profiles["choose"].blocks, profiles["twice"].blocks, status) == ([1], [2], 18)


on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is for x86-64")


@on_x86
def test_target_clones(shop):
    profiles = shop.profile("""
        __attribute__((target_clones("sse4.2", "default"))) int next(int x) { return x + 1; }
        int main(void) { for (int i = 0; i < 40;) i = next(i); }""")
    clones = [p for name, p in profiles.items() if "next" in name and "resolver" not in name]
    assert sorted(clone.blocks[0] for clone in clones) == [0, 40]


@on_x86
@pytest.mark.parametrize("level", ["O0", "O3-full"])
def test_a_naked_function_is_counted_and_keeps_its_registers_and_flags(shop, level):
    source = r"""
        __attribute__((naked, used)) void finish(void) { asm("adc %r11, %rax; ret"); }
        __attribute__((naked)) long add(long a, long b) {
          asm("mov %rdi, %rax; mov %rsi, %r11; stc; jmp finish");
        }
        int main(void) { long sum = 0; for (int i = 0; i < 9; i++) sum = add(sum, i); return sum; }
        """
    profiles, status = api.profile(shop.build(source, level))
    assert status == sum(range(9)) + 9
    assert profiles["add"].blocks == profiles["finish"].blocks == [9]
