#include "wsol/train/history.hpp"

#include <algorithm>
#include <array>

#include "wsol/core/error.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr std::int64_t max_history_bytes = std::int64_t{64} << 20;  // About 400,000 epochs.

constexpr std::array figures{std::pair{"loss", &EpochRecord::loss},
                             std::pair{"classification", &EpochRecord::classification},
                             std::pair{"localization", &EpochRecord::localization}};

}  // namespace

std::string format_history(const History& history) {
  std::string text;
  for (const auto& record : history) {
    nlohmann::ordered_json line{{"epoch", record.epoch}, {"split", record.split}};
    for (const auto& [name, figure] : figures) {
      if (record.*figure) line[name] = *(record.*figure);
    }
    if (!record.loss_terms.empty()) line["loss_terms"] = record.loss_terms;
    text += line.dump() + '\n';
  }
  return text;
}

History parse_history(std::string_view text, std::string_view origin) {
  check_size(origin, text.size(), max_history_bytes);
  History history;
  try {
    for (const auto& line : split_words(text, "\n")) {
      const auto fields = parse_json(line, fmt::format("{}: record {}", origin, history.size() + 1));
      EpochRecord record{fields.at("epoch").get<int>(), fields.at("split").get<std::string>()};
      for (const auto& [name, figure] : figures) {
        if (fields.contains(name)) record.*figure = fields[name].get<double>();
      }
      if (fields.contains("loss_terms")) fields["loss_terms"].get_to(record.loss_terms);
      if (record.split == "train"
              ? !record.loss
              : (record.split != "val" && record.split != "test") || (!record.localization && !record.classification)) {
        throw InputError("{}: record {} is neither train with a loss, nor val or test with a score", origin,
                         history.size() + 1);
      }
      history.push_back(record);
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: record {} is malformed: {}", origin, history.size() + 1, error.what());
  }
  return history;
}

History read_history(const fs::path& path) { return parse_history(read_text(path, max_history_bytes), path.string()); }

const EpochRecord& best_validation(const History& history) {
  return *std::ranges::max_element(history, {}, [](const EpochRecord& record) {
    return record.split == "val" ? record.localization.value_or(record.classification.value_or(0)) : -1;
  });
}

}  // namespace wsol
