/* Fills a small shop database from a seed and prints the rows of a script: SCRIPT SALES SEED. */
#include "driver.h"
#include "sqlite3.h"

static sqlite3 *db;

/* The archive's sqlite3.c ends with a reference to its extensions, which are not built. */
int sqlite3_sqlean_init(sqlite3 *connection, char **error, const sqlite3_api_routines *api) { return SQLITE_OK; }

static int print_row(void *unused, int columns, char **values, char **names) {
    for (int i = 0; i < columns; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < columns ? '|' : '\n');
    return 0;
}

static void execute(const char *sql) {
    int status = sqlite3_exec(db, sql, print_row, NULL, NULL);
    check(status == SQLITE_OK, sqlite3_errmsg(db));
}

/* Runs an insertion `rows` times, binding a made-up word to ?1 and numbers below `limit` to the rest. */
static void insert(const char *sql, int rows, int limit) {
    sqlite3_stmt *statement;
    CHECK(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
    while (rows--) {
        char word[12];
        int length = 3 + random_below(sizeof word - 2);
        for (int i = 0; i < length; i++) word[i] = i % 2 ? "aeiou"[random_below(5)] : "bdklmnrst"[random_below(9)];
        sqlite3_bind_text(statement, 1, word, length, SQLITE_TRANSIENT);
        for (int i = 2; i <= sqlite3_bind_parameter_count(statement); i++)
            sqlite3_bind_int(statement, i, random_below(limit));
        CHECK(sqlite3_step(statement) == SQLITE_DONE);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    size_t size;
    int sales = atoi(argv[2]), customers = sales / 5, seed = random_state = atoi(argv[3]);
    /* Otherwise SQLite seeds itself from the random device. */
    sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, seed + 1, (sqlite3 *)NULL);
    /* A file on disk would make the counts depend on the folder's path, so odd seeds use one in memory. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    CHECK(sqlite3_open_v2(seed % 2 ? "/shop" : ":memory:", &db, flags, seed % 2 ? "memdb" : NULL) == SQLITE_OK);
    execute("PRAGMA temp_store = MEMORY; PRAGMA page_size = 1024; BEGIN;"
            "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, region INT, referrer INT);"
            "CREATE TABLE sale(id INTEGER PRIMARY KEY, item TEXT, customer INT REFERENCES customer ON DELETE CASCADE,"
            "                  price REAL CHECK (price > 0), day TEXT);"
            "CREATE INDEX sale_customer ON sale(customer);");
    insert("INSERT INTO customer VALUES (NULL, ?1, ?2 % 7, nullif(?3 / 2, 0))", customers, customers);
    insert("INSERT INTO sale VALUES (NULL, ?1, ?2 + 1, 0.5 + ?3 * 1.25, date('2020-01-01', (?4 * 3) || ' days'))",
           sales, customers);
    execute("COMMIT");
    execute(read_file(argv[1], &size));
    return sqlite3_close(db);
}
