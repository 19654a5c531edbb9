#include "wsol/train/checkpoint.hpp"

#include <cmath>

#include "wsol/core/error.hpp"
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

}  // namespace

void write_checkpoint(const fs::path& path, const Checkpoint& checkpoint) {
  auto file = checkpoint.file;
  file.metadata = {{"format_version", fmt::to_string(format_version)},
                   {"settings", format_settings(checkpoint.settings)},
                   {"class_count", fmt::to_string(checkpoint.class_count)}};
  if (const auto& state = checkpoint.state) {
    file.metadata.insert({{"epochs_done", fmt::to_string(state->epochs_done)},
                          {"batches_done", fmt::to_string(state->batches_done)},
                          {"loss_sum", fmt::to_string(state->loss_sum)},
                          {"data_fingerprint", state->data_fingerprint},
                          {"history", format_history(state->history)}});
  }
  write_safetensors(path, file);
}

Safetensors read_safetensors(const fs::path& path, const Communicator& group) {
  std::string content;
  group.on_root([&] { content = read_file(path); });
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
                        number(file, "loss_sum", -HUGE_VAL, HUGE_VAL), entry(file, "data_fingerprint"),
                        parse_history(entry(file, "history"), file.origin)};
  }
  checkpoint.file = std::move(file);
  return checkpoint;
}

}  // namespace wsol
