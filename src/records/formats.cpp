#include "wsol/records/formats.hpp"

#include "wsol/core/json.hpp"
#include "wsol/records/output.hpp"

namespace wsol {

void Format::check(double found, std::string_view origin) const {
  if (found <= version) return;
  throw InputError("{} has {} format version {}, and this wsol_dist reads up to {}; upgrade it", origin, name, found,
                   version);
}

void Format::read(const fs::path& path, std::string_view remedy,
                  const std::function<void(const nlohmann::json&)>& decode) const {
  try {
    const auto file = read_json(path);
    check(file.at("format_version"), path.string());
    decode(file);
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is malformed: {}; {}", path, error.what(), remedy);
  }
}

bool is_prediction_file(const fs::path& path) {
  return file_starts_with(path, fmt::format(R"({{"info":{{"description":"{}")", predictions_description));
}

}  // namespace wsol
