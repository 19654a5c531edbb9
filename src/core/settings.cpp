#include "wsol/core/settings.hpp"

#include <algorithm>
#include <boost/property_tree/ini_parser.hpp>
#include <sstream>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"

namespace wsol {

Settings parse_settings(std::string_view text, std::string_view origin) {
  boost::property_tree::ptree tree;
  std::istringstream stream{std::string(text)};
  try {
    boost::property_tree::read_ini(stream, tree);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw InputError("{}:{}: {}; expected one name = value a line", origin, error.line(), error.message());
  }
  Settings settings;
  for (const auto& [name, node] : tree) {
    if (node.empty()) settings[name] = node.data();
    for (const auto& [inner_name, inner] : node) settings[fmt::format("{}.{}", name, inner_name)] = inner.data();
  }
  return settings;
}

Settings read_settings(const fs::path& path) {
  auto text = read_text(path);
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
