/* Makes a Delaunay mesh of random points: SEED POINTS SWITCHES, the last of which are Triangle's own. */
#include "driver.h"
#include "triangle.h"

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    struct triangulateio in = {.numberofpoints = atoi(argv[2])}, out = {0}, voronoi = {0};
    in.pointlist = allocate(2 * in.numberofpoints * sizeof(REAL));
    for (int i = 0; i < 2 * in.numberofpoints; i++) in.pointlist[i] = random_below(100000) / 100.0;
    triangulate(argv[3], &in, &out, &voronoi);
    print_digest("triangles", out.trianglelist, 3 * out.numberoftriangles * sizeof(int));
}
