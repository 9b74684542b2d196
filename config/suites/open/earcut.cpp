/* Triangulates random star-shaped polygons with holes: SEED POLYGONS CORNERS HOLES. */
#include <array>
#include <cmath>
#include <vector>

#include "driver.h"
#include "mapbox/earcut.hpp"

using Ring = std::vector<std::array<double, 2>>;

static Ring star(double x, double y, int radius, int corners) {
    Ring ring;
    for (int corner = 0; corner < corners; corner++) {
        double length = radius + random_below(radius), angle = 2 * M_PI * corner / corners;
        ring.push_back({std::round(x + length * std::cos(angle)), std::round(y + length * std::sin(angle))});
    }
    return ring;
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    random_state = atoi(argv[1]);
    std::vector<uint32_t> all;
    for (int left = atoi(argv[2]); left > 0; left--) {
        std::vector<Ring> polygon = {star(0, 0, 100000, atoi(argv[3]))};
        for (int hole = 0; hole < atoi(argv[4]); hole++)
            polygon.push_back(star(hole % 6 * 15000 - 40000, hole / 6 * 15000 - 40000, 3000, 5 + hole));
        auto corners = mapbox::earcut<uint32_t>(polygon);
        all.insert(all.end(), corners.begin(), corners.end());
    }
    print_digest("triangles", all.data(), all.size() * sizeof all[0]);
}
