/* Indexes the words and lines of a text, then queries and thins the database: FILE BATCH DELETE_PERCENT. */
#include "driver.h"
#include "lmdb.h"

#define OK(call) check((call) == MDB_SUCCESS, #call)

static const char SEPARATORS[] = " \t\r\n.,;:()[]{}*\"";
static MDB_env *env;
static MDB_dbi lines, counts, places;

static MDB_txn *begin(MDB_txn *parent, unsigned flags) {
    MDB_txn *txn;
    OK(mdb_txn_begin(env, parent, flags, &txn));
    return txn;
}

static void add_line(MDB_txn *txn, unsigned number, char *line) {
    MDB_val place = {sizeof number, &number}, value = {strlen(line), line};
    OK(mdb_put(txn, lines, &place, &value, MDB_APPEND));
    for (char *word = strtok(line, SEPARATORS); word; word = strtok(NULL, SEPARATORS)) {
        MDB_val key = {smaller(strlen(word), 200), word};
        unsigned count = 0;
        if (mdb_get(txn, counts, &key, &value) == MDB_SUCCESS) memcpy(&count, value.mv_data, sizeof count);
        count++;
        OK(mdb_put(txn, counts, &key, &(MDB_val){sizeof count, &count}, 0));
        OK(mdb_put(txn, places, &key, &(MDB_val){sizeof number, &number}, 0));
    }
}

static void load(char *text, size_t size, int batch) {
    MDB_txn *txn = begin(NULL, 0);
    OK(mdb_dbi_open(txn, "lines", MDB_CREATE | MDB_INTEGERKEY, &lines));
    OK(mdb_dbi_open(txn, "counts", MDB_CREATE | (batch % 2 ? MDB_REVERSEKEY : 0), &counts));
    OK(mdb_dbi_open(txn, "places", MDB_CREATE | MDB_DUPSORT | (batch % 3 ? MDB_DUPFIXED | MDB_INTEGERDUP : 0), &places));
    unsigned number = 0;
    /* The whole text is line 0, which takes overflow pages. */
    OK(mdb_put(txn, lines, &(MDB_val){sizeof number, &number}, &(MDB_val){size, text}, 0));
    for (char *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = 0;
        add_line(txn, ++number, text);
        if (number % batch == 0) {
            OK(mdb_txn_commit(txn));
            txn = begin(NULL, 0);
        }
    }
    OK(mdb_txn_commit(txn));
}

static void scan(MDB_dbi table, MDB_cursor_op step) {
    MDB_txn *txn = begin(NULL, MDB_RDONLY);
    MDB_cursor *cursor;
    MDB_val key, value;
    MDB_stat stat;
    size_t bytes = 0;
    OK(mdb_cursor_open(txn, table, &cursor));
    while (mdb_cursor_get(cursor, &key, &value, step) == MDB_SUCCESS) bytes += key.mv_size + value.mv_size;
    for (char letter = 'a'; letter <= 'z'; letter++) {
        key = (MDB_val){1, &letter};
        if (table != lines && mdb_cursor_get(cursor, &key, &value, MDB_SET_RANGE) == MDB_SUCCESS) bytes += key.mv_size;
    }
    OK(mdb_stat(txn, table, &stat));
    printf("%zu entries, %zu bytes\n", stat.ms_entries, bytes);
    mdb_cursor_close(cursor);
    mdb_txn_abort(txn);
}

/* Deletes words and lines at random, in a nested transaction. */
static void thin(unsigned percent) {
    MDB_txn *outer = begin(NULL, 0), *txn = begin(outer, 0);
    MDB_cursor *cursor;
    MDB_val key, value;
    MDB_stat stat;
    OK(mdb_cursor_open(txn, counts, &cursor));
    while (mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == MDB_SUCCESS) {
        if (random_below(100) >= percent) continue;
        OK(mdb_del(txn, places, &key, NULL));
        OK(mdb_cursor_del(cursor, 0));
    }
    mdb_cursor_close(cursor);
    OK(mdb_stat(txn, lines, &stat));
    for (unsigned number = 0; number < stat.ms_entries; number++)
        if (random_below(100) < percent) OK(mdb_del(txn, lines, &(MDB_val){sizeof number, &number}, NULL));
    OK(mdb_txn_commit(txn));
    OK(mdb_txn_commit(outer));
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    char *text = read_file(argv[1], &size);
    OK(mdb_env_create(&env));
    OK(mdb_env_set_maxdbs(env, 3));
    OK(mdb_env_set_mapsize(env, 64 << 20));
    /* The lock file would record the process id. */
    OK(mdb_env_open(env, "index.mdb", MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600));
    load(text, size, atoi(argv[2]));
    scan(places, MDB_NEXT);
    scan(counts, MDB_PREV);
    thin(atoi(argv[3]));
    scan(places, MDB_PREV_NODUP);
    scan(lines, MDB_NEXT);

    MDB_txn *txn = begin(NULL, 0);
    OK(mdb_drop(txn, places, 1));
    OK(mdb_txn_commit(txn));
    mdb_env_close(env);
    /* The unused parts of its pages hold whatever was in memory. */
    return remove("index.mdb");
}
