/* Lays out nested boxes with a constraint solver, then resizes the window: SEED BOXES RESIZES. */
#include <deque>
#include <string>

#include "driver.h"
#include "kiwi/kiwi.h"

using namespace kiwi;

struct Box {
    Variable left, width;
    explicit Box(size_t number) : left("left" + std::to_string(number)), width("width" + std::to_string(number)) {}
};

static Solver solver;
static std::deque<Box> boxes;
static std::vector<Constraint> wishes;
static int repeats;

/* A constraint that the solver has already is refused with an exception. */
static void wish(const Constraint &constraint) {
    try {
        solver.addConstraint(constraint);
        wishes.push_back(constraint);
    } catch (const DuplicateConstraint &) {
        repeats++;
    }
}

static void split(const Box &parent, int children) {
    Expression edge = parent.left + 2;
    for (int child = 0; child < children; child++) {
        const Box &box = boxes.emplace_back(boxes.size());
        solver.addConstraint(box.left >= edge);
        solver.addConstraint(box.width >= 1);
        wish((box.width <= 400.0 + random_below(900)) | strength::medium);
        wish((box.width == 10.0 + random_below(90)) | strength::weak);
        if (!random_below(9)) wish(Constraint(wishes[random_below(wishes.size())]));
        edge = box.left + box.width + random_below(4);
    }
    solver.addConstraint(edge <= parent.left + parent.width);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    const Box &window = boxes.emplace_back(0);
    solver.addConstraint(window.left == 0);
    solver.addEditVariable(window.width, strength::strong);
    for (size_t next = 0; boxes.size() < (size_t)atoi(argv[2]); next++) split(boxes[next], 2 + random_below(4));

    std::vector<long> widths;
    for (int left = atoi(argv[3]); left > 0; left--) {
        if (!random_below(5) && !wishes.empty()) {
            solver.removeConstraint(wishes.back());
            wishes.pop_back();
        }
        solver.suggestValue(window.width, 300 + random_below(2000));
        solver.updateVariables();
        widths.push_back(boxes[random_below(boxes.size())].width.value());
    }
    print_digest("widths", widths.data(), widths.size() * sizeof(long));
    printf("%d repeats\n", repeats);
    return 0;
}
