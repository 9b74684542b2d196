/* Indexes random vectors, deletes some, and looks for the neighbours of others: SEED VECTORS DIMENSIONS LINKS. */
#include "driver.h"
#include "hnswlib.h"

static std::vector<float> random_vector(int dimensions) {
    std::vector<float> vector(dimensions);
    for (float &value : vector) value = random_below(256);
    return vector;
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    random_state = atoi(argv[1]);
    int vectors = atoi(argv[2]), dimensions = atoi(argv[3]);
    hnswlib::L2Space space(dimensions);
    hnswlib::HierarchicalNSW<float> index(&space, vectors, atoi(argv[4]), 40);
    for (int label = 0; label < vectors; label++) index.addPoint(random_vector(dimensions).data(), label);
    for (int label = 0; label < vectors; label += 9) index.markDelete(label);
    for (int label = 1; label < vectors; label += 45) index.addPoint(random_vector(dimensions).data(), label);
    std::vector<size_t> found;
    for (int left = vectors; left > 0; left--)
        for (auto [distance, label] : index.searchKnnCloserFirst(random_vector(dimensions).data(), 5))
            found.push_back(label);
    print_digest("neighbours", found.data(), found.size() * sizeof found[0]);
}
