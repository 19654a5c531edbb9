#include "wsol/eval/compare.hpp"

namespace wsol {
namespace {

ShareResamples among(const Communicator& group) {
  return [group](std::span<double> scores, const ScoreResamples& score) {
    const auto first = std::ssize(scores) * group.rank() / group.size();
    const auto end = std::ssize(scores) * (group.rank() + 1) / group.size();
    group.together([&] { score(first, scores.subspan(first, end - first)); });
    group.all_reduce(scores);  // Exact, because all but one rank add 0.
  };
}

}  // namespace

void add_bootstrap_intervals(Result& result, const BootstrapOptions& options, const Communicator& group) {
  add_intervals(result, options, among(group));
}

SeedComparison compare_seeds(const Repeats& a, const Repeats& b, const BootstrapOptions& options,
                             const Communicator& group) {
  return compare_repeats(a, b, options, among(group));
}

}  // namespace wsol
