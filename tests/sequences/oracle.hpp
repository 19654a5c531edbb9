#pragma once

#include <optional>

#include "sources.hpp"

/// What a command should give, and what it must leave alone.
namespace wsol::test {

/// What a command's output says of the data.
struct Score {
  std::string counts;  ///< Of a result, and so the same for a model and for its saved maps.
  std::string whole;   ///< Also the fingerprints and the losses that led to it; or the predictions.
};

/// Of a run's or a sweep's folder, a result, or predictions. Empty if there is none.
Score score_in(const fs::path& output);
bool is_of_shards_alone(const fs::path& result);

/// Gives a folder what the commands need beside the dataset.
void furnish(const fs::path& folder);

/// What a command gives where nothing has been packed, trained or saved, or nothing if it refuses there. `line` lacks
/// the data flags, and has {0} for the last part of `output`.
std::optional<Score> fresh_score(const std::string& line, const fs::path& output, const Sources& sources);

/// Each of these fails the test otherwise. `before` and `after` are of a user's whole folder.
/// The results and checkpoints of finished runs are still somewhere, and results and predictions are as they were,
/// apart from those at or under `replaced`.
void expect_nothing_lost(const Files& before, const Files& after, const std::vector<fs::path>& replaced);
/// Only shards and logs differ.
void expect_nothing_changed(const Files& before, const Files& after);

}  // namespace wsol::test
