/* Linked into every instrumented program. It maps the counters onto the file that
   HOTORDER_COUNTERS names, so threads and child processes all add to the same ones, and
   nothing has to be written out when the process ends, however it ends. */

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

extern char **environ;
extern uint64_t __hotorder_counters[];
extern const uint64_t __hotorder_size;

static void attach(int argc, char **argv, char **environment) {
  if (!environ) environ = environment; /* the C library may not have started yet */
  const char *path = getenv("HOTORDER_COUNTERS");
  int file = path ? open(path, O_RDWR) : -1;
  if (file < 0) return;
  /* The mapping holds this lock until the last process that has it ends. */
  flock(file, LOCK_SH);
  if (mmap(__hotorder_counters, __hotorder_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
           file, 0) != MAP_FAILED)
    __hotorder_counters[0] = 1; /* tells a run with no counts from one that never counted */
  close(file);
}

/* Runs before any constructor. */
__attribute__((section(".preinit_array"), used)) static void (*start)(int, char **, char **) = attach;
