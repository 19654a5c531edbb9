#include "wsol/train/run_inputs.hpp"

#include <array>
#include <charconv>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

struct InputField {
  const char* key;
  RunInputs::Fingerprint RunInputs::* member;
  const char* description;
};

constexpr std::array input_fields{
    InputField{"train_lists", &RunInputs::train_lists, "the train lists"},
    InputField{"train_images", &RunInputs::train_images, "the train images"},
    InputField{"val_lists", &RunInputs::val_lists, "the val lists"},
    InputField{"val_images", &RunInputs::val_images, "the val images"},
    InputField{"class_count", &RunInputs::class_count, "the classes"},
    InputField{"initial_weights", &RunInputs::initial_weights, "the weights that training starts from"}};

}  // namespace

Settings to_settings(const RunInputs& inputs) {
  Settings settings;
  for (const auto& field : input_fields) {
    if (const auto& value = inputs.*field.member) settings[field.key] = fmt::format("{:016x}", *value);
  }
  return settings;
}

RunInputs run_inputs_from(const Settings& settings, std::string_view origin) {
  RunInputs inputs;
  for (const auto& field : input_fields) {
    if (!settings.contains(field.key)) continue;
    const auto& text = settings.at(field.key);
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), (inputs.*field.member).emplace(), 16);
    if (error != std::errc() || end != text.data() + text.size())
      throw InputError("{} has a bad {}", origin, field.key);
  }
  return inputs;
}

std::vector<std::string> changed_inputs(const RunInputs& before, const RunInputs& now) {
  std::vector<std::string> changes;
  for (const auto& [key, member, description] : input_fields) {
    if (before.*member && now.*member && before.*member != now.*member) changes.emplace_back(description);
  }
  return changes;
}

RunInputs overlay(RunInputs preferred, const RunInputs& fallback) {
  for (const auto& field : input_fields) {
    if (!(preferred.*field.member)) preferred.*field.member = fallback.*field.member;
  }
  return preferred;
}

}  // namespace wsol
