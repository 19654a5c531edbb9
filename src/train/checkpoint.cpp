#include "wsol/train/checkpoint.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr int format_version = 1;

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

RunInputs stored_inputs(const Safetensors& file) {
  if (file.metadata.contains("inputs")) {
    return run_inputs_from(parse_settings(entry(file, "inputs"), file.origin), file.origin);
  }
  constexpr std::size_t digits = 16;
  const auto lists = entry(file, "data_fingerprint");
  if (lists.size() != 2 * digits) return {};
  return run_inputs_from({{"train_lists", lists.substr(0, digits)}, {"val_lists", lists.substr(digits)}}, file.origin);
}

}  // namespace

void write_checkpoint(const fs::path& path, const Checkpoint& checkpoint) {
  auto file = checkpoint.file;
  file.metadata = {{"format_version", fmt::to_string(format_version)},
                   {"settings", format_settings(checkpoint.settings)},
                   {"class_count", fmt::to_string(checkpoint.class_count)}};
  if (!checkpoint.class_names.empty()) file.metadata["class_names"] = json_text(checkpoint.class_names);
  if (const auto& state = checkpoint.state) {
    const auto lists =
        fmt::format("{:016x}{:016x}", state->inputs.train_lists.value_or(0), state->inputs.val_lists.value_or(0));
    file.metadata.insert({{"epochs_done", fmt::to_string(state->epochs_done)},
                          {"batches_done", fmt::to_string(state->batches_done)},
                          {"loss_sum", fmt::to_string(state->loss_sum)},
                          {"data_fingerprint", lists},
                          {"inputs", format_settings(to_settings(state->inputs))},
                          {"history", format_history(state->history)}});
  }
  write_safetensors(path, file);
}

Safetensors read_safetensors(const fs::path& path, const Communicator& group) {
  std::string content;
  group.on_root([&] { content = read_safetensors_bytes(path); });
  return parse_safetensors(group.broadcast(std::move(content)), group.broadcast(path.string()));
}

Checkpoint as_checkpoint(Safetensors file) {
  if (number(file, "format_version") > format_version) {
    throw InputError("{} has checkpoint format {}, and this wsol_dist reads up to {}; upgrade it", file.origin,
                     entry(file, "format_version"), format_version);
  }
  Checkpoint checkpoint{parse_settings(entry(file, "settings"), file.origin),
                        static_cast<std::int64_t>(number(file, "class_count"))};
  if (file.metadata.contains("history")) {
    checkpoint.state = {static_cast<int>(number(file, "epochs_done")),
                        static_cast<std::int64_t>(number(file, "batches_done")),
                        number(file, "loss_sum", -HUGE_VAL, HUGE_VAL), stored_inputs(file),
                        parse_history(entry(file, "history"), file.origin)};
  }
  checkpoint.class_names = stored_class_names(file, checkpoint.class_count);
  checkpoint.file = std::move(file);
  return checkpoint;
}

std::uint64_t weights_fingerprint(const Safetensors& file) {
  std::uint64_t sum = 0;
  for (const auto& [name, tensor] : file.tensors) {
    if (!name.starts_with(momentum_prefix)) sum = checksum(tensor.bytes, checksum(name, sum));
  }
  return sum;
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
