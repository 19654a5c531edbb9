#include "oracle.hpp"

#include <nlohmann/json.hpp>

#include "forked_commands.hpp"

namespace wsol::test {
namespace {

std::string counts_of(const std::string& result) { return nlohmann::json::parse(result).at("counts").dump(); }

bool is_under(const fs::path& path, const fs::path& output) {
  // A result's files share its stem.
  const auto stem = fs::path(output).replace_extension().native();
  return path.native().starts_with(stem + '/') || path.native().starts_with(stem + '.');
}

bool is_of_a_finished_run(const fs::path& path, const Files& files) {
  const auto name = path.filename().native();
  const auto folder = path.parent_path();
  return (name.starts_with("result.") || name.starts_with("last_") || name.starts_with("best_")) &&
         files.contains(folder / "result.json") && files.contains(folder / "last_checkpoint.safetensors");
}

/// A run's files may move. A result may be written again, with other notes, and HDF5 then notes another time.
bool is_somewhere(const fs::path& path, const std::string& content, const Files& files) {
  return std::ranges::any_of(files, [&](const auto& file) {
    if (file.first.filename() != path.filename()) return false;
    if (path.extension() == ".h5") return file.second.size() == content.size();
    return file.second == content || (path.filename() == "result.json" && counts_of(file.second) == counts_of(content));
  });
}

}  // namespace

Score score_in(const fs::path& output) {
  const auto file = output.has_extension() ? output : output / "result.json";
  if (!fs::exists(file)) return {};
  const auto json = nlohmann::json::parse(read_file(file));
  if (json.contains("annotations")) return {.whole = json.at("images").dump() + json.at("annotations").dump()};
  Score score{.counts = json.at("fingerprint").dump() + json.at("counts").dump()};
  score.whole = fmt::format("{} images {} classification {}\n", score.counts, json.at("image_fingerprint").dump(),
                            json.at("classification").dump());
  for (const char* losses : {"metrics.jsonl", "trials.csv"}) {
    if (fs::exists(output / losses)) score.whole += read_file(output / losses);
  }
  return score;
}

bool is_of_shards_alone(const fs::path& result) {
  return nlohmann::json::parse(read_file(result)).at("inputs").value("read_from", "") == "shards alone";
}

void furnish(const fs::path& folder) { write_file(folder / "rates.space", "lr = loguniform 1e-3 0.05\n"); }

std::optional<Score> fresh_score(const std::string& line, const fs::path& output, const Sources& sources) {
  static std::map<std::pair<std::string, std::size_t>, std::optional<Score>> kept;
  const std::pair key(line, sources.digest());
  const bool reads_a_model = line.find("--checkpoint") != std::string::npos;
  if (!reads_a_model && kept.contains(key)) return kept.at(key);

  const TemporaryFolder fresh;
  const auto [images, lists] = sources.listed();
  write_files(fresh / "dataset", images);
  write_files(fresh / "metadata", lists);
  furnish(fresh.path());
  const auto outcome =
      run_forked(fresh.path(), fmt::format(fmt::runtime(line), output.filename()) + " --dataset Shapes --workers 1");
  EXPECT_THAT(outcome.status, ::testing::AnyOf(0, refused_status)) << outcome.output;
  return kept[key] = outcome.status == 0 ? std::optional(score_in(fresh / output)) : std::nullopt;
}

void expect_nothing_lost(const Files& before, const Files& after, const std::vector<fs::path>& replaced) {
  for (const auto& [path, content] : before) {
    if (after.contains(path) && after.at(path) == content) continue;
    if (std::ranges::any_of(replaced, [&](const fs::path& output) { return is_under(path, output); })) continue;
    const bool is_lost = is_under(path, "train_log")
                             ? is_of_a_finished_run(path, before) && !is_somewhere(path, content, after)
                             : !is_under(path, "shards");
    EXPECT_FALSE(is_lost) << path << " was lost";
  }
}

void expect_nothing_changed(const Files& before, const Files& after) {
  for (const auto& [one, other] : {std::pair(&before, &after), {&after, &before}}) {
    for (const auto& [path, content] : *one) {
      if (is_under(path, "shards") || path.extension() == ".log") continue;
      EXPECT_TRUE(other->contains(path) && other->at(path) == content) << path << " was written or removed";
    }
  }
}

}  // namespace wsol::test
