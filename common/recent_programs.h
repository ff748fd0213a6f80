#ifndef SOLVENT_COMMON_RECENT_PROGRAMS_H_
#define SOLVENT_COMMON_RECENT_PROGRAMS_H_

#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace solvent {

// The programs last sent on a stream, by key. The worker keeps them in one of these, and the
// trainer keeps another without their contents, so that it knows what it need not send again.
template <typename Value>
class RecentPrograms {
 public:
  explicit RecentPrograms(std::int64_t capacity_bytes)
      : capacity_(capacity_bytes), room_(capacity_bytes) {}

  const Value* Find(const std::string& hash) const {
    const auto found = values_.find(hash);
    return found == values_.end() ? nullptr : &found->second;
  }

  // The oldest go first. Those that are larger than the whole capacity take long to send, so the
  // latest two of them stay whatever else comes.
  void Add(const std::string& hash, std::int64_t bytes, Value value) {
    if (!values_.insert_or_assign(hash, std::move(value)).second) return;
    if (bytes > capacity_) {
      constexpr size_t kMostOversized = 2;
      oversized_.push_back(hash);
      for (; oversized_.size() > kMostOversized; oversized_.pop_front())
        values_.erase(oversized_.front());
      return;
    }
    // An entry takes memory even where its program is tiny.
    constexpr std::int64_t kOverhead = 512;
    order_.emplace_back(hash, bytes + kOverhead);
    room_ -= order_.back().second;
    for (; room_ < 0 && order_.size() > 1; order_.pop_front()) {
      room_ += order_.front().second;
      values_.erase(order_.front().first);
    }
  }

 private:
  std::int64_t capacity_;
  std::int64_t room_;
  std::deque<std::string> oversized_;
  absl::flat_hash_map<std::string, Value> values_;
  std::deque<std::pair<std::string, std::int64_t>> order_;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_RECENT_PROGRAMS_H_
