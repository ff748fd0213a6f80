#ifndef SOLVENT_COMMON_DISJOINT_SETS_H_
#define SOLVENT_COMMON_DISJOINT_SETS_H_

#include <numeric>
#include <vector>

namespace solvent {

// The numbers from 0, in sets that can be joined.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // Returns the member that stands for a number's set.
  int Find(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  void Join(int one, int other) {
    const int root = Find(one);
    parents_[Find(other)] = root;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_DISJOINT_SETS_H_
