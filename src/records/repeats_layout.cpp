#include "wsol/records/repeats_layout.hpp"

#include <nlohmann/json.hpp>

#include "wsol/core/error.hpp"
#include "wsol/records/formats.hpp"

namespace wsol {

RepeatsDefinition RepeatsLayout::read() const {
  constexpr const char* remedy = "the folders in seeds/ are runs, which every command takes as they are";
  RepeatsDefinition repeats;
  formats::repeats.read(definition, remedy, [&](const nlohmann::json& fields) {
    repeats = {fields.at("first_seed"),
               fields.at("repeats"),
               {{"batch_size", std::to_string(fields.at("batch_size").get<int>())},
                {"precision", fields.at("precision").get<std::string>()}},
               parse_provenance(fields.at("provenance").dump(), definition.string())};
  });
  if (repeats.count < 1 || repeats.count > most_seeds || repeats.first_seed < 0 ||
      repeats.first_seed > INT64_MAX - repeats.count) {
    throw InputError("{} names no valid seeds; {}", definition, remedy);
  }
  return repeats;
}

void RepeatsLayout::write(const RepeatsDefinition& repeats) const {
  const nlohmann::json fields{{"format_version", formats::repeats.version},
                              {"first_seed", repeats.first_seed},
                              {"repeats", repeats.count},
                              {"batch_size", std::stoi(repeats.choices.at("batch_size"))},
                              {"precision", repeats.choices.at("precision")},
                              {"provenance", nlohmann::json::parse(format_provenance(repeats.provenance))}};
  write_file(definition, fields.dump(1) + '\n');
}

std::vector<RunLayout> RepeatsLayout::runs() const {
  const auto repeats = read();
  std::vector<RunLayout> all;
  all.reserve(repeats.count);
  for (int index = 0; index < repeats.count; ++index) all.push_back(seed(repeats.first_seed + index));
  return all;
}

}  // namespace wsol
