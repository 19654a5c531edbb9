#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wsol {

/// page.css, page.js and published.ini, which are built in.
const std::map<std::string, std::string_view>& report_files();

}  // namespace wsol
