/* Simplifies a random terrain, orders it for a GPU's cache, and encodes and decodes it: SEED SIDE PERCENT. */
#include <vector>

#include "driver.h"
#include "meshoptimizer.h"

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    const unsigned side = atoi(argv[2]), vertices = side * side, stride = 3 * sizeof(float);
    std::vector<float> points;
    std::vector<unsigned> mesh;
    for (unsigned at = 0; at < vertices; at++) {
        points.insert(points.end(), {float(at % side), float(at / side), random_below(8) / 8.0f});
        if (at % side && at >= side) mesh.insert(mesh.end(), {at, at - 1, at - side, at - 1, at - side - 1, at - side});
    }
    std::vector<unsigned> fewer(mesh.size());
    size_t wanted = mesh.size() * atoi(argv[3]) / 100;
    fewer.resize(meshopt_simplify(fewer.data(), mesh.data(), mesh.size(), points.data(), vertices, stride, wanted, 1));
    meshopt_optimizeVertexCache(fewer.data(), fewer.data(), fewer.size(), vertices);
    meshopt_optimizeOverdraw(fewer.data(), fewer.data(), fewer.size(), points.data(), vertices, stride, 1.05f);

    std::vector<unsigned> strip(meshopt_stripifyBound(fewer.size()));
    strip.resize(meshopt_stripify(strip.data(), fewer.data(), fewer.size(), vertices, ~0u));
    print_digest("strip", strip.data(), strip.size() * sizeof strip[0]);

    std::vector<unsigned char> bytes(meshopt_encodeIndexBufferBound(mesh.size(), vertices) + 2 * vertices * stride);
    size_t size = meshopt_encodeIndexBuffer(bytes.data(), bytes.size(), fewer.data(), fewer.size());
    CHECK(meshopt_decodeIndexBuffer(mesh.data(), fewer.size(), bytes.data(), size) == 0);
    size = meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), points.data(), vertices, stride);
    CHECK(meshopt_decodeVertexBuffer(points.data(), vertices, stride, bytes.data(), size) == 0);
    print_digest("vertices", bytes.data(), size);
}
