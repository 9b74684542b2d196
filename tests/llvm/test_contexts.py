"""Calling contexts and trip counts, against what the profiled program is known to do."""

from collections import Counter
from random import Random

import pytest

from hotorder import api
from hotorder.llvm import layout

CALLERS = """
    volatile int sink;
    void leaf(int odd) { if (odd) sink++; }
    void middle(int odd) { leaf(odd); }
    void again(int n) { if (n) again(n - 1); }
    void (*volatile pointer)(int) = leaf;
    int main(void) {
        for (int i = 0; i < 10; i++) middle(1);
        for (int i = 0; i < 7; i++) middle(0);
        pointer(1);
        again(4);
    }"""


def by_callers(profile):
    """The entries and how often the entry block took its first successor, in each context."""
    return sorted(
        (
            [call.function for call in chain],
            part.blocks[0],
            part.edges[0, part.graph.successors[0][0]],
        )
        for chain, part in profile.contexts.items()
    )


def test_each_chain_of_calls_has_its_own_counts(shop):
    profiles = shop.profile(CALLERS)
    assert by_callers(profiles["leaf"]) == [
        ([], 1, 1),
        (["main", "middle"], 7, 0),
        (["main", "middle"], 10, 10),
    ]
    assert by_callers(profiles["again"]) == [([], 4, 3), (["main"], 1, 1)]
    assert sorted(profiles["leaf"].blocks) == [7, 11, 18, 18]


def test_with_no_room_for_contexts_the_counts_are_the_same(shop, monkeypatch):
    traced = shop.profile(CALLERS)
    monkeypatch.setattr(layout, "MOST_COUNTERS", 0)
    for name, profile in shop.profile(CALLERS).items():
        assert list(profile.contexts) == [()]
        assert profile.edges == traced[name].edges


@pytest.mark.parametrize("level", ["O0", "O1"])
def test_trip_counts_are_exact_up_to_64_and_keep_their_remainder_beyond(shop, level):
    trips = [0, 1, 63, 64, 65, 127, 128, 129, *Random(1).choices(range(400), k=60)]
    source = f"""
        volatile int sink, trips[] = {{{", ".join(map(str, trips))}}};
        __attribute__((noinline)) void f(int n) {{ for (int i = 0; i < n; i++) sink++; }}
        int main(void) {{ for (int k = 0; k < {len(trips)}; k++) f(trips[k]); }}"""
    [context] = shop.profile(source, level)["f"].contexts.values()
    runs = [n + 1 for n in trips] if level == "O0" else [n for n in trips if n]  # O1 rotates
    assert [*context.trips.values()] == [Counter(n if n <= 64 else 65 + (n - 1) % 64 for n in runs)]


def test_threads_and_longjmp_keep_their_contexts_apart(shop):
    source = """
        #include <pthread.h>
        #include <setjmp.h>
        static __thread jmp_buf back;
        void leaf(int out) { if (out) longjmp(back, 1); }
        void *work(void *p) {
            for (volatile int i = 0; i < 5000; i++) { leaf(0); if (!setjmp(back)) leaf(1); }
            return p;
        }
        int main(void) {
            pthread_t threads[4];
            for (int i = 0; i < 4; i++) pthread_create(threads + i, 0, work, 0);
            for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
        }"""
    assert by_callers(shop.profile(source)["leaf"]) == [(["work"], 20000, n) for n in (0, 20000)]


def test_contexts_survive_saving_and_merging(shop):
    profiles = shop.profile(CALLERS)
    api.save(profiles, shop.folder / "p.json")
    merged = api.merge([api.load(shop.folder / "p.json"), profiles], [2, 1])
    for name, profile in profiles.items():
        assert merged[name].kind is api.Kind.MEASURED
        for chain, part in profile.scaled(3).contexts.items():
            found = merged[name].contexts[chain]
            assert (found.blocks, found.edges, found.trips) == (part.blocks, part.edges, part.trips)
