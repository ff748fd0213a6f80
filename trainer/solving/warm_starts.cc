#include "trainer/solving/warm_starts.h"

#include <ranges>
#include <utility>

namespace solvent {
namespace {

// Every checkpoint holds them all. This is room for the bases of 9,000 samples, or the points of
// 400, on a program of 10,000 variables.
constexpr std::int64_t kMostBytes = 32 << 20;

}  // namespace

WarmStarts::WarmStarts(int staleness, std::int64_t steps_per_epoch)
    : staleness_(staleness), depth_(staleness == 0 ? 1 : 3 + staleness / steps_per_epoch) {}

WarmStarts::Start WarmStarts::Find(int sample, std::int64_t step) const {
  const auto found = by_sample_.find(sample);
  if (found == by_sample_.end()) return nullptr;
  for (const Start& start : std::views::reverse(found->second)) {
    if (start->step() < step - staleness_) return start;
  }
  return nullptr;
}

void WarmStarts::Add(int sample, std::int64_t step, const v1::SolveResult& result,
                     bool keep_point) {
  if (result.basis().empty()) return;
  auto start = std::make_shared<v1::WarmStart>();
  start->set_sample(sample);
  start->set_step(step);
  start->set_basis(result.basis());
  if (keep_point) *start->mutable_incumbent() = result.values();
  const auto bytes = depth_ * static_cast<std::int64_t>(start->ByteSizeLong());
  if (!by_sample_.contains(sample) && (std::ssize(by_sample_) + 1) * bytes > kMostBytes) return;
  std::vector<Start>& starts = by_sample_[sample];
  starts.push_back(std::move(start));
  // The oldest is of no more use once every later step can see the one after it.
  while (starts.size() > 1 && starts[1]->step() <= step - staleness_) starts.erase(starts.begin());
}

void WarmStarts::Save(Stored& stored) const {
  for (const auto& [sample, starts] : by_sample_) {
    for (const Start& start : starts) *stored.Add() = *start;
  }
}

void WarmStarts::Restore(const Stored& stored) {
  for (const v1::WarmStart& start : stored)
    by_sample_[start.sample()].push_back(std::make_shared<v1::WarmStart>(start));
}

}  // namespace solvent
