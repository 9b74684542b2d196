/* Linked into every instrumented program. All processes of a run share one sparse file, in which
   each thread counts in a slot of its own. So no increment has to be atomic, and nothing has to be
   written out when a process ends, however it ends.

   The file is opened once, as the executable starts. Threads and forked children reach their slots
   through that mapping, so they need no descriptor and no permission. The runtime makes its own
   system calls, since the program may define any function of the C library, and since an ifunc
   resolver runs before that library is ready. */

#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <linux/mman.h>

/* execute.py writes the path of the run's counter file after the colon. */
#define MARK "hotorder counts in:"
static volatile char marked_path[sizeof MARK + 4096] = MARK;

/* A slot is a `struct Slot` followed by the counters. */
extern const unsigned long __hotorder_slot_bytes;

struct Slot {
  void *thread;
  struct Slot *next;
};

/* The file's first slot starts with this instead. Naked functions count there, and so does code
   that runs before `start`, such as an ifunc resolver: there may be no thread-local storage yet. */
struct Header {
  unsigned long failed, slots_taken;
} *__hotorder_header;

static unsigned long slots_in_file;
static int started;
static __thread void *mine;

/* This process's slots, by the address of their thread's `mine`. A new thread that gets the address
   of an earlier one takes over its slot, as the earlier one must have ended. */
#define BUCKETS 251
static struct Slot *buckets[BUCKETS];

static long system_call(long number, long a, long b, long c, long d, long e) {
#if defined(__x86_64__)
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
                x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
#else
  long syscall(long, ...);
  return syscall(number, a, b, c, d, e, 0L);
#endif
}

/* A process that cannot count must not go on. If it can, it tells execute.py to refuse the run. */
static long checked(long result) {
  static const char message[] = "hotorder: a process of the program cannot map its counters\n";
  if (result >= 0) return result;
  if (__hotorder_header) __hotorder_header->failed = 1;
  system_call(__NR_write, 2, (long)message, sizeof message - 1, 0, 0);
  __builtin_trap();
}

__attribute__((cold)) static void *first_slot(void) {
  if (__hotorder_header) return __hotorder_header;
  long path = (long)marked_path + sizeof MARK - 1, from_end = 2;
  long file = checked(system_call(__NR_openat, AT_FDCWD, path, O_RDWR, 0, 0));
  slots_in_file = checked(system_call(__NR_lseek, file, 0, from_end, 0, 0)) / __hotorder_slot_bytes;
  __hotorder_header = (struct Header *)checked(
      system_call(__NR_mmap, 0, __hotorder_slot_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file));
  system_call(__NR_close, file, 0, 0, 0, 0);
  return __hotorder_header;
}

/* With an old size of 0, mremap maps the same file once more, at any length. */
static struct Slot *new_slot(void) {
  long size = __hotorder_slot_bytes;
  long number = __atomic_add_fetch(&__hotorder_header->slots_taken, 1, __ATOMIC_RELAXED);
  long offset = checked(number < slots_in_file ? number * size : -1);
  long start = checked(
      system_call(__NR_mremap, (long)__hotorder_header, 0, offset + size, MREMAP_MAYMOVE, 0));
  system_call(__NR_munmap, start, offset, 0, 0, 0);
  return (struct Slot *)(start + offset);
}

__attribute__((cold)) static void *acquire(void) {
  struct Slot **bucket = &buckets[(unsigned long)&mine % BUCKETS];
  struct Slot *slot = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
  while (slot && slot->thread != &mine) slot = slot->next;
  if (!slot) {
    slot = new_slot();
    slot->thread = &mine;
    while (!__atomic_compare_exchange_n(bucket, &slot->next, slot, 0, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
      ;
  }
  return mine = slot;
}

/* Running functions remember the address of their counters, so the child's go at that address. */
static void forked(void) {
  long size = __hotorder_slot_bytes, flags = MREMAP_MAYMOVE | MREMAP_FIXED;
  for (int i = 0; i < BUCKETS; i++) buckets[i] = 0;
  if (mine) checked(system_call(__NR_mremap, (long)new_slot(), size, size, flags, (long)mine));
}

/* This is glibc's pthread_atfork, under a name that is reserved to it. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *);

/* It runs before any constructor, while the process has one thread and its first privileges. */
static void start(void) {
  first_slot();
  acquire();
  __register_atfork(0, 0, forked, 0);
  started = 1;
}
__attribute__((used, section(".preinit_array"))) static void (*const at_start)(void) = start;

/* A program that is linked with `--wrap` for these four reads a clock that advances by a
   millisecond a reading. Each run then sees the same times, and a loop that waits for a change ends.
   Each thread has its own, so that no reading depends on how threads interleave. */
static __thread long milliseconds;
#define EPOCH 1000000000

long __wrap_clock(void) { return ++milliseconds * 1000; }

long __wrap_time(long *copy) {
  long now = EPOCH + ++milliseconds / 1000;
  return copy ? *copy = now : now;
}

int __wrap_gettimeofday(long *now, int *zone) {
  milliseconds++;
  if (now) now[0] = EPOCH + milliseconds / 1000, now[1] = milliseconds % 1000 * 1000;
  if (zone) zone[0] = zone[1] = 0;
  return 0;
}

long __wrap_times(long *spent) {
  long ticks = ++milliseconds / 10;
  if (spent) spent[0] = ticks, spent[1] = spent[2] = spent[3] = 0;
  return ticks;
}

/* Every function calls this on entry. */
void *__hotorder_counters(void) { return started ? mine ?: acquire() : first_slot(); }
