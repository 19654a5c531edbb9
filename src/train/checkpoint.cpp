#include "wsol/train/checkpoint.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/records/migrations.hpp"

namespace wsol {
namespace {

/// The keys of the images' contents, which are too many for the provenance's JSON.
constexpr std::array content_keys{std::pair{"trained_on_images", &Provenance::trained_on},
                                  std::pair{"chosen_on_images", &Provenance::chosen_on}};

const std::string& entry(const Safetensors& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) {
    throw InputError(
        "{} is not a wsol_dist checkpoint: it has no {}. convert_checkpoint.py makes one from the "
        "reference's, and --pretrained_path takes bare weights",
        file.origin, key);
  }
  return found->second;
}

double number(const Safetensors& file, const std::string& key, double lowest = 0, double highest = 1e9) {
  const auto value = parse_number(entry(file, key));
  if (!value || *value < lowest || *value > highest) throw InputError("{} has a bad {}", file.origin, key);
  return *value;
}

/// A header must be UTF-8, which a folder's name need not be.
std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string> stored_class_names(const Safetensors& file, std::int64_t class_count) {
  if (!file.metadata.contains("class_names")) return {};
  const auto names = parse_json(entry(file, "class_names"), file.origin + "'s class_names");
  const auto is_text = [](const nlohmann::json& name) { return name.is_string(); };
  if (!names.is_array() || std::ssize(names) != class_count || !std::ranges::all_of(names, is_text)) {
    throw InputError("{} has a bad class_names; expected a JSON array of {} names", file.origin, class_count);
  }
  return names;
}

LossTerms stored_loss_term_sums(const Safetensors& file) {
  if (!file.metadata.contains("loss_term_sums")) return {};
  const auto sums = parse_json(entry(file, "loss_term_sums"), file.origin + "'s loss_term_sums");
  if (!sums.is_object() || !std::ranges::all_of(sums, [](const nlohmann::json& sum) { return sum.is_number(); })) {
    throw InputError("{} has a bad loss_term_sums", file.origin);
  }
  return sums;
}

Provenance stored_provenance(const Safetensors& file, const Checkpoint& checkpoint) {
  if (!file.metadata.contains("provenance")) {
    const auto& state = checkpoint.state;
    const auto position = state ? std::optional(Stage{state->epochs_done, state->batches_done}) : std::nullopt;
    return migrations::of_checkpoint(file.metadata, checkpoint.settings, position, file.origin);
  }
  auto provenance = parse_provenance(entry(file, "provenance"), file.origin);
  for (const auto& [key, used] : content_keys) {
    if (file.metadata.contains(key)) (provenance.*used).contents = ImageContents::parse(entry(file, key), file.origin);
  }
  return provenance;
}

}  // namespace

void write_checkpoint(const fs::path& path, const Checkpoint& checkpoint) {
  auto file = checkpoint.file;
  file.metadata = {{"format_version", fmt::to_string(formats::checkpoint.version)},
                   {"provenance", format_provenance(checkpoint.provenance)},
                   {"settings", format_settings(checkpoint.settings)},
                   {"class_count", fmt::to_string(checkpoint.class_count)}};
  if (!checkpoint.class_names.empty()) file.metadata["class_names"] = json_text(checkpoint.class_names);
  if (const auto& state = checkpoint.state) {
    file.metadata.insert({{"epochs_done", fmt::to_string(state->epochs_done)},
                          {"batches_done", fmt::to_string(state->batches_done)},
                          {"loss_sum", fmt::to_string(state->loss_sum)},
                          {"history", format_history(state->history)}});
    if (!state->loss_term_sums.empty()) file.metadata["loss_term_sums"] = json_text(state->loss_term_sums);
  }
  for (const auto& [key, used] : content_keys) {
    const auto& contents = (checkpoint.provenance.*used).contents;
    if (contents.is_known()) file.metadata[key] = contents.text();
  }
  write_safetensors(path, file);
}

Safetensors read_safetensors(const fs::path& path, const Communicator& group) {
  std::string content;
  group.on_root([&] { content = read_safetensors_bytes(path); });
  return parse_safetensors(group.broadcast(std::move(content)), group.broadcast(path.string()));
}

Checkpoint as_checkpoint(Safetensors file) {
  formats::checkpoint.check(number(file, "format_version"), file.origin);
  Checkpoint checkpoint{parse_settings(entry(file, "settings"), file.origin),
                        static_cast<std::int64_t>(number(file, "class_count"))};
  if (file.metadata.contains("history")) {
    checkpoint.state = {static_cast<int>(number(file, "epochs_done")),
                        static_cast<std::int64_t>(number(file, "batches_done")),
                        number(file, "loss_sum", -HUGE_VAL, HUGE_VAL),
                        parse_history(entry(file, "history"), file.origin), stored_loss_term_sums(file)};
  }
  checkpoint.class_names = stored_class_names(file, checkpoint.class_count);
  checkpoint.provenance = stored_provenance(file, checkpoint);
  checkpoint.file = std::move(file);
  return checkpoint;
}

Checkpoint open_checkpoint(const std::string& flag, const fs::path& file_or_run, const Communicator& group) {
  auto file = file_or_run;
  group.on_root([&] {
    if (std::error_code absent; !fs::is_directory(file, absent)) return;
    file = RunLayout{file_or_run}.tested_checkpoint();
    if (file.empty()) {
      throw InputError(
          "{} {} is not a run folder with a checkpoint; of a sweep, name a folder in winners/, and of "
          "--repeats one in seeds/",
          flag, file_or_run);
    }
  });
  auto checkpoint = as_checkpoint(read_safetensors(file, group));
  if (auto& stage = checkpoint.provenance.stage;
      stage && stage->is_best && !checkpoint.file.metadata.contains("provenance")) {
    // It does not say how far its run has come, but the run's metrics do.
    group.on_root([&] {
      const auto metrics = RunLayout{file.parent_path()}.metrics;
      for (const auto& record : fs::exists(metrics) ? read_history(metrics) : History()) {
        if (record.split == "val") stage->epochs_done = record.epoch;
      }
    });
    group.broadcast(std::as_writable_bytes(std::span(&stage->epochs_done, 1)));
  }
  return checkpoint;
}

std::uint64_t weights_fingerprint(const Safetensors& file) {
  std::uint64_t sum = 0;
  for (const auto& [name, tensor] : file.tensors) {
    if (!name.starts_with(momentum_prefix)) sum = checksum(tensor.bytes, checksum(name, sum));
  }
  return sum;
}

StartingWeights as_starting_weights(std::string name, const Safetensors& file) {
  std::uint64_t settings = 0;
  for (const char* key : {"config.json", "preprocessor_config.json", "model_args"}) {
    if (file.metadata.contains(key)) settings = checksum(file.metadata.at(key), settings);
  }
  return {std::move(name), weights_fingerprint(file), settings};
}

std::optional<std::string> class_difference(const Checkpoint& checkpoint, const std::string& dataset, int class_count,
                                            const std::vector<std::string>& names) {
  const auto& origin = checkpoint.file.origin;
  std::optional<std::string> difference;
  if (checkpoint.class_count != class_count) {
    difference = fmt::format("{} has {} classes, but {} has {}", origin, checkpoint.class_count, dataset, class_count);
  }
  for (std::size_t label = 0; label < std::min(names.size(), checkpoint.class_names.size()); ++label) {
    const auto then = json_text(checkpoint.class_names[label]);
    const auto now = json_text(names[label]);
    if (then == now) continue;
    return fmt::format("{}label {} is {} in {}, but {} in {}", difference ? *difference + ": " : "", label, then,
                       origin, now, dataset);
  }
  return difference;
}

}  // namespace wsol
