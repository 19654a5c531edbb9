#include "wsol/core/settings.hpp"

#include <algorithm>
#include <set>

#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol {

Settings parse_settings(std::string_view text, std::string_view origin) {
  check_size(origin, text.size(), max_settings_bytes);
  Settings settings;
  std::set<std::string> sections;
  std::string prefix;
  for (int number = 1; !text.empty(); ++number) {
    const auto length = std::min(text.find('\n'), text.size());
    const auto line = trim(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
    const auto refuse = [&](std::string_view what) {
      return InputError("{}:{}: {}; expected one name = value a line", origin, number, what);
    };
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[')) {
      const auto closing = line.find(']');
      if (closing == std::string_view::npos) throw refuse("unmatched '['");
      prefix = fmt::format("{}.", trim(line.substr(1, closing - 1)));
      if (!sections.insert(prefix).second) throw refuse("duplicate section name");
      continue;
    }
    const auto equals = line.find('=');
    if (equals == std::string_view::npos) throw refuse("'=' character not found in line");
    if (equals == 0) throw refuse("key expected");
    const auto name = prefix + std::string(trim(line.substr(0, equals)));
    if (!settings.emplace(name, trim(line.substr(equals + 1))).second) throw refuse("duplicate key name");
  }
  return settings;
}

Settings read_settings(const fs::path& path) {
  auto text = read_text(path, max_settings_bytes);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return parse_settings(text, path.string());
}

std::string format_settings(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("{} ={}{}\n", name, value.empty() ? "" : " ", value);
  return text;
}

Settings overlay(Settings preferred, const Settings& fallback) {
  preferred.insert(fallback.begin(), fallback.end());
  return preferred;
}

}  // namespace wsol
