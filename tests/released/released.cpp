#include "released.hpp"

#include <ranges>

namespace wsol::test {
namespace {

fs::path archive_folder() { return source_folder() / "tests/released/defaults"; }

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  for (const auto& field : std::views::split(line, ',')) fields.emplace_back(field.begin(), field.end());
  return fields;
}

}  // namespace

std::vector<std::string> released_commits() {
  std::set<std::string> commits;
  for (const auto& archive : fs::directory_iterator(archive_folder())) commits.insert(archive.path().stem().stem());
  return {commits.begin(), commits.end()};
}

void Released::unpack_defaults(const std::string& commit) const {
  run_ok(fmt::format("tar -xf '{}/{}.tar.xz'", archive_folder(), commit));
}

std::string Released::run_ok(const std::string& command) const {
  return test::run_ok(folder.path(), "set -e; export OMP_NUM_THREADS=1\n" + command);
}

std::string Released::refusal(const std::string& command) const {
  const auto [status, output] = run(folder.path(), command);
  EXPECT_EQ(status, 2) << command << "\n" << output;
  return output;
}

nlohmann::json Released::result(const fs::path& path) const {
  return nlohmann::json::parse(text(path.extension() == ".json" ? path : path / "result.json"));
}

std::vector<Released::Row> Released::rows(const fs::path& file) const {
  const auto lines = split_words(text(file), "\n");
  const auto names = fields_of(lines.at(0));
  std::vector<Row> table;
  for (const auto& line : lines | std::views::drop(1)) {
    const auto fields = fields_of(line);
    auto& row = table.emplace_back();
    for (std::size_t column = 0; column < names.size(); ++column) row[names[column]] = fields.at(column);
  }
  return table;
}

int Released::seeds_in_one_row(const std::string& inputs) const {
  run_ok("wsol_dist report --output table.csv " + inputs);
  auto table = rows("table.csv");
  std::erase_if(table, [](const Row& row) { return row.at("method") == "Centre"; });
  EXPECT_EQ(table.size(), 1U) << text("table.csv");
  return std::stoi(table.at(0).at("seeds"));
}

void Released::expect_same_history(const fs::path& run, const fs::path& other) const {
  const auto lines = split_words(text(run / "metrics.jsonl"), "\n");
  const auto other_lines = split_words(text(other / "metrics.jsonl"), "\n");
  ASSERT_GT(lines.size(), 2U);
  ASSERT_EQ(lines.size(), other_lines.size());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const auto one = nlohmann::json::parse(lines[line]);
    const auto another = nlohmann::json::parse(other_lines[line]);
    const char* figure = one.at("split") == "train" ? "loss" : "localization";
    EXPECT_NEAR(one.at(figure).get<double>(), another.at(figure).get<double>(), 1e-4) << lines[line];
  }
}

void Released::expect_shards_serve_alone(
    const std::vector<std::pair<std::string, std::string>>& flags_and_shards) const {
  const auto train = [&](const std::string& flags, const std::string& shards) {
    run_ok(fmt::format("wsol_dist {} --epochs 1 --shard_root {} --experiment_name a --override_cache", flags, shards));
    const auto tested = result("train_log/a");
    return std::tuple(text("train_log/a/metrics.jsonl"), tested.at("counts"), tested.at("fingerprint"));
  };
  std::vector<decltype(train("", ""))> from_sources;
  from_sources.reserve(flags_and_shards.size());
  for (const auto& [flags, shards] : flags_and_shards) from_sources.push_back(train(flags, "fresh"));
  run_ok("rm -r dataset metadata");  // So that nothing can be packed again.
  for (std::size_t index = 0; index < from_sources.size(); ++index) {
    const auto& [flags, shards] = flags_and_shards[index];
    EXPECT_EQ(train(flags, shards), from_sources[index]) << flags << " from " << shards;
  }
}

}  // namespace wsol::test
