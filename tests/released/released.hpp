#pragma once

#include <nlohmann/json.hpp>

#include "support/support.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {

/// A folder for a copy of a release's files. The tests see them as a user does, through the programs and the formats
/// that the manual specifies.
class Released : public ::testing::Test {
 protected:
  using Row = std::map<std::string, std::string>;

  /// Of the files that the release of this commit wrote with its default settings (make_default_fixtures.sh).
  void unpack_defaults(const std::string& commit) const;

  std::string run_ok(const std::string& command) const;
  /// The output of a command that must end with status 2.
  std::string refusal(const std::string& command) const;

  std::string text(const fs::path& file) const { return read_file(folder / file); }
  /// Of a result's file, or of a run's or a sweep's folder.
  nlohmann::json result(const fs::path& path) const;
  /// The rows of a CSV file in which no field has a comma, by the header's names.
  std::vector<Row> rows(const fs::path& file) const;
  /// How many runs `report` averages in the one row that it gives these inputs.
  int seeds_in_one_row(const std::string& inputs) const;

  /// The two runs have the same losses and scores, but for the rounding of another processor.
  void expect_same_history(const fs::path& run, const fs::path& other) const;
  /// `wsol_dist FLAGS` gives the same run from each of these folders of shards, without their sources, as from the
  /// sources. Deletes the sources.
  void expect_shards_serve_alone(const std::vector<std::pair<std::string, std::string>>& flags_and_shards) const;

  TemporaryFolder folder;
};

/// The commits of the releases, which name the archives in defaults/.
std::vector<std::string> released_commits();

}  // namespace wsol::test
