/* Solves random formulas with three literals a clause, under assumptions: SEED FORMULAS VARIABLES CLAUSES. */
#include "driver.h"
#include "picosat.h"

static int literal(int variables) {
    int variable = 1 + random_below(variables);
    return random_below(2) ? variable : -variable;
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    random_state = atoi(argv[1]);
    int variables = atoi(argv[3]), satisfied = 0, true_variables = 0;
    for (int left = atoi(argv[2]); left > 0; left--) {
        PicoSAT *solver = picosat_init();
        for (int clause = atoi(argv[4]); clause > 0; clause--) {
            for (int i = 0; i < 3; i++) picosat_add(solver, literal(variables));
            picosat_add(solver, 0);
        }
        for (int round = 0; round < 3; round++) {
            if (round) picosat_assume(solver, literal(variables));
            if (picosat_sat(solver, -1) != PICOSAT_SATISFIABLE) continue;
            satisfied++;
            for (int v = 1; v <= variables; v++) true_variables += picosat_deref(solver, v) > 0;
        }
        picosat_reset(solver);
    }
    printf("%d %d\n", satisfied, true_variables);
}
