#include "wsol/lists/benchmark.hpp"

#include "wsol/core/settings.hpp"
#include "wsol/core/text.hpp"

namespace wsol {

const std::map<std::string, std::string_view>& dataset_descriptors();

namespace {

Benchmark parse_descriptor(const std::string& file, std::string_view text) {
  const auto settings = parse_settings(text, file);
  const auto optional = [&](const std::string& name) { return settings.contains(name) ? settings.at(name) : ""; };
  Benchmark benchmark{.name = std::filesystem::path(file).stem(),
                      .alias = optional("alias"),
                      .class_count = std::stoi(settings.at("classes")),
                      .terms = settings.at("terms")};
  for (const auto& archive : split_words(settings.at("archives"))) {
    benchmark.archives.push_back({archive, split_words(settings.at(archive + ".splits")), optional(archive + ".prefix"),
                                  optional(archive + ".url"), settings.at(archive + ".page"),
                                  split_words(optional(archive + ".digests"))});
  }
  for (const auto& [name, value] : settings) {
    const auto rest = name.substr(name.find('.') + 1);
    if (name.starts_with("digests.")) benchmark.digests[rest] = std::stoull(value, nullptr, 16);
    if (name.starts_with("lists.")) {
      const auto words = split_words(value);
      benchmark.lists.push_back({rest, words.size() > 1 ? words[1] : settings.at("commit"), words.at(0)});
    }
  }
  return benchmark;
}

}  // namespace

const std::vector<Benchmark>& benchmarks() {
  static const auto all = [] {
    std::vector<Benchmark> parsed;
    for (const auto& [file, text] : dataset_descriptors()) parsed.push_back(parse_descriptor(file, text));
    return parsed;
  }();
  return all;
}

const Benchmark* find_benchmark(std::string_view name) {
  const auto wanted = lowercase(name);
  for (const auto& benchmark : benchmarks()) {
    if (wanted == lowercase(benchmark.name) || (!name.empty() && wanted == lowercase(benchmark.alias)))
      return &benchmark;
  }
  return nullptr;
}

}  // namespace wsol
