#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wsol {

/// The named parts of a loss, for a method that has any.
using LossTerms = std::map<std::string, double>;

/// A line of metrics.jsonl. Scores are percentages.
struct EpochRecord {
  int epoch = 0;
  std::string split;
  std::optional<double> loss;
  std::optional<double> classification;
  std::optional<double> localization;
  LossTerms loss_terms;
};

using History = std::vector<EpochRecord>;

/// As metrics.jsonl.
std::string format_history(const History& history);
/// Errors name `origin`.
History parse_history(std::string_view text, std::string_view origin);
/// Reads a metrics.jsonl.
History read_history(const std::filesystem::path& path);

/// The earliest val record with the highest localization, or classification where val has no truth. There must be one.
const EpochRecord& best_validation(const History& history);

}  // namespace wsol
