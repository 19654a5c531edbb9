#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// The pages that servers, and Google Drive above all, send in place of a file.
namespace wsol {

/// No more of a page is read.
inline constexpr std::size_t max_web_page_bytes = std::size_t{1} << 20;

/// Whether Google Drive says that the file has been downloaded too often.
bool is_quota_page(std::string_view page);

/// Why this page came and not the file, and what to do.
std::string explain_web_page(std::string_view page);

/// Google Drive asks for confirmation before it sends a file too large to scan for viruses. If `page`, which came from
/// `url`, is that question, this is the address that its button leads to.
std::optional<std::string> confirmed_address(std::string_view page, const std::string& url);

}  // namespace wsol
