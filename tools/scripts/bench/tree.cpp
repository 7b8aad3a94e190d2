// Walks a std::map, which is mostly the work of libstdc++.
#include <cstdio>
#include <map>

int main() {
    std::map<unsigned, unsigned> tree;
    unsigned key = 1;
    unsigned long sum = 0;
    for (unsigned i = 0; i < 50000; i++) {
        tree[key = key * 69069 + 1] = i;
    }
    for (int round = 0; round < 20; round++) {
        for (const auto &entry : tree) {
            sum += entry.second;
        }
    }
    std::printf("%lu\n", sum);
}
