/* Linked into every instrumented program. Each thread of each process counts in a file of its
   own, mapped from the folder that HOTORDER_COUNTERS names. So no increment has to be atomic,
   and nothing has to be written out when the process ends, however it ends. */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

extern const uint64_t __hotorder_size;

static char folder[4096];
static __thread void **mine;
static void **spare; /* counters of threads that have ended, linked through their first word */
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_end;

static void *map(const char *name, void *at) {
  char path[sizeof folder + 16];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  int file = *name == 'X' ? mkstemp(path) : open(path, O_RDWR);
  /* The mapping holds this lock until the last process that has it ends. */
  if (file < 0 || flock(file, LOCK_SH) || ftruncate(file, __hotorder_size)) abort();
  at = mmap(at, __hotorder_size, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), file, 0);
  if (at == MAP_FAILED) abort();
  close(file);
  return at;
}

static void release(void *counters) {
  pthread_mutex_lock(&spare_lock);
  *mine = spare;
  spare = mine;
  mine = NULL;
  pthread_mutex_unlock(&spare_lock);
}

/* Running functions remember the address of their counters, so the child's go at that address. */
static void forked(void) {
  spare = NULL;
  pthread_mutex_init(&spare_lock, NULL);
  if (mine) map("XXXXXX", mine);
}

static void start(void) {
  const char *given = getenv("HOTORDER_COUNTERS");
  if (!given) abort();
  snprintf(folder, sizeof folder, "%s", given);
  map("running", NULL);
  pthread_key_create(&thread_end, release);
  pthread_atfork(NULL, NULL, forked);
}

static void *acquire(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int kept = errno;
  pthread_once(&once, start);
  pthread_mutex_lock(&spare_lock);
  if ((mine = spare)) spare = *mine;
  pthread_mutex_unlock(&spare_lock);
  if (!mine) mine = map("XXXXXX", NULL);
  pthread_setspecific(thread_end, mine);
  errno = kept;
  return mine;
}

/* A program linked with `--wrap=time --wrap=clock` finds that time stands still. */
long __wrap_clock(void) { return 0; }
long __wrap_time(long *now) { return now ? *now = 1000000000 : 1000000000; }

/* Every function calls this on entry. */
void *__hotorder_counters(void) { return mine ? mine : acquire(); }
