/* Aligns random DNA with mutated copies of it, in each of three modes: SEED PAIRS LENGTH PERCENT. */
#include <string>

#include "driver.h"
#include "edlib.h"

int main(int argc, char **argv) {
    CHECK(argc == 5);
    random_state = atoi(argv[1]);
    std::string all;
    for (int left = atoi(argv[2]); left > 0; left--) {
        std::string target, query;
        for (int i = atoi(argv[3]); i > 0; i--) {
            target += "ACGT"[random_below(4)];
            bool is_mutated = (int)random_below(100) < atoi(argv[4]);
            query += is_mutated ? std::string(random_below(3), 'A') : target.substr(target.size() - 1);
        }
        auto task = left % 2 ? EDLIB_TASK_PATH : EDLIB_TASK_LOC;
        auto config = edlibNewAlignConfig(-1, EdlibAlignMode(left % 3), task, nullptr, 0);
        EdlibAlignResult result = edlibAlign(query.data(), query.size(), target.data(), target.size(), config);
        CHECK(result.status == EDLIB_STATUS_OK);
        char *cigar = edlibAlignmentToCigar(result.alignment, result.alignmentLength, EDLIB_CIGAR_EXTENDED);
        all += std::to_string(result.editDistance) + cigar;
        free(cigar);
        edlibFreeAlignResult(result);
    }
    print_digest("alignments", all.data(), all.size());
}
