#include "wsol/train/method_identity.hpp"

#include "wsol/core/error.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {
namespace {

constexpr const char* checksum_flag = "method_checksum";
/// The checksum of each later file that a run went on with, in order.
constexpr const char* edits_entry = "edited_method";

}  // namespace

Settings with_method_file(Settings given) {
  const auto* method = method_from_file();
  if (method == nullptr) return given;
  if (given.try_emplace("wsol_method", method->name).first->second != method->name) {
    throw InputError("--wsol_method is {}, but {} holds {}", given["wsol_method"], method->file->path, method->name);
  }
  given[checksum_flag] = method->file->checksum;
  return overlay(given, {{"architecture", own_network}, {"large_feature_map", "FALSE"}, {"pretrained", "FALSE"}});
}

void require_method_of(const Checkpoint& checkpoint) {
  if (!checkpoint.settings.contains(checksum_flag)) return;
  const auto& name = checkpoint.settings.at("wsol_method");
  if (const auto* method = method_from_file(); method != nullptr && method->name == name) return;
  throw InputError("{} is of {}, a method in Python; name its file with --method_file", checkpoint.file.origin, name);
}

void note_edited_method(const Checkpoint& checkpoint, Settings& record) {
  if (!checkpoint.settings.contains(checksum_flag)) return;
  require_method_of(checkpoint);
  const auto& file = *method_from_file()->file;
  const auto& course = checkpoint.provenance.course;
  const auto& history = course.contains(edits_entry) ? course.at(edits_entry) : checkpoint.settings.at(checksum_flag);
  const auto last = history.substr(history.rfind(' ') + 1);
  if (last == file.checksum) return;
  if (!file.may_differ) {
    throw InputError(
        "{}, or a file that it imports, has been edited since {} was trained. Restore it from the run's {}, or add "
        "--allow_edited_method, which the result then records",
        file.path, checkpoint.file.origin, RunLayout().method_copy(last));
  }
  auto& edits = record[edits_entry];
  edits += (edits.empty() ? "" : " ") + file.checksum;
}

void continue_with_method_file(Checkpoint& resumed, ModelConfig& config) {
  if (!resumed.settings.contains(checksum_flag)) return;
  note_edited_method(resumed, resumed.provenance.course);
  config.method_checksum = resumed.settings.at(checksum_flag);
}

void keep_method_file(const RunLayout& run) {
  if (const auto* method = method_from_file()) write_file(run.method_copy(method->file->checksum), method->file->text);
}

}  // namespace wsol
