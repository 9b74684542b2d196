/* Clips, offsets and simplifies random polygons: SEED POLYGONS CORNERS OPERATION FILL. */
#include <cmath>

#include "clipper.hpp"
#include "driver.h"

using namespace ClipperLib;

static Path star(int corners) {
    cInt x = random_below(4000);
    cInt y = random_below(4000);
    Path path;
    for (int corner = 0; corner < corners; corner++) {
        double radius = 100 + random_below(500), angle = 6.283 * corner / corners;
        path << IntPoint(x + cInt(radius * cos(angle)) / 20 * 20, y + cInt(radius * sin(angle)) / 20 * 20);
    }
    return path;
}

static void report(const char *label, const Paths &paths) {
    std::vector<cInt> numbers;
    for (const Path &path : paths) numbers.insert(numbers.end(), {cInt(path.size()), cInt(Area(path))});
    print_digest(label, numbers.data(), numbers.size() * sizeof(cInt));
}

int main(int argc, char **argv) {
    CHECK(argc == 6);
    random_state = atoi(argv[1]);
    auto operation = ClipType(atoi(argv[4]));
    auto fill = PolyFillType(atoi(argv[5]));
    Clipper clipper;
    for (int left = atoi(argv[2]); left > 0; left--) {
        Path path = star(3 + random_below(atoi(argv[3])));
        if (left % 11 == 0) path[1].X = hiRange + 1;
        try {
            clipper.AddPath(path, left % 2 ? ptSubject : ptClip, true);
        } catch (const clipperException &error) {
            puts(error.what());
        }
    }
    PolyTree tree;
    Paths clipped, grown;
    CHECK(clipper.Execute(operation, tree, fill, fill));
    PolyTreeToPaths(tree, clipped);
    report("clipped", clipped);

    ClipperOffset offset;
    offset.AddPaths(clipped, JoinType(random_below(3)), etClosedPolygon);
    offset.Execute(grown, 15);
    CleanPolygons(grown, 3);
    SimplifyPolygons(grown);
    report("grown", grown);
    return 0;
}
