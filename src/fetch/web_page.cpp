#include "web_page.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// What lies between the first `opening` and the next `closing`. Empty if either is absent.
std::string_view between(std::string_view text, std::string_view opening, std::string_view closing) {
  const auto start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  const auto end = text.find(closing);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

std::string attribute(std::string_view tag, std::string_view name) {
  std::string value(between(tag, fmt::format(" {}=\"", name), "\""));
  for (auto at = value.find("&amp;"); at != std::string::npos; at = value.find("&amp;", at + 1)) value.erase(at + 1, 4);
  return value;
}

/// From the start of its opening tag. Empty if the page has none.
std::string_view confirmation_form(std::string_view page) {
  const auto id = page.find(R"(id="download-form")");
  if (id == std::string_view::npos) return {};
  const auto start = page.rfind("<form", id);
  return start == std::string_view::npos ? std::string_view() : between(page.substr(start), "<form", "</form>");
}

}  // namespace

bool is_quota_page(std::string_view page) {
  return page.find("Google Drive - Quota exceeded") != std::string_view::npos ||
         page.find("Too many users have viewed or downloaded this file") != std::string_view::npos;
}

std::string explain_web_page(std::string_view page) {
  if (is_quota_page(page)) {
    return "Google Drive's quota for this file is used up, since too many have downloaded it of late. Try again in 24 "
           "hours, or use a mirror (--archives_from)";
  }
  if (!confirmation_form(page).empty()) {
    return "Google Drive asked for confirmation, since the file is too large to scan for viruses. In a browser, choose "
           "\"Download anyway\"";
  }
  std::string title(trim(between(page, "<title>", "</title>")));
  std::erase_if(title, [](unsigned char letter) { return letter < ' '; });
  return fmt::format("the link has moved, or needs a login{}",
                     title.empty() ? "" : fmt::format(" (the page's title is \"{:.100}\")", title));
}

std::optional<std::string> confirmed_address(std::string_view page, const std::string& url) {
  const auto form = confirmation_form(page);
  const auto action = attribute(form, "action");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> address(curl_url(), curl_url_cleanup);
  if (action.empty() || curl_url_set(address.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_set(address.get(), CURLUPART_URL, action.c_str(), 0) != CURLUE_OK) {
    return std::nullopt;
  }
  for (const auto& tag : split_words(form, "<")) {
    if (!tag.starts_with("input") || attribute(tag, "type") != "hidden") continue;
    const auto field = fmt::format("{}={}", attribute(tag, "name"), attribute(tag, "value"));
    curl_url_set(address.get(), CURLUPART_QUERY, field.c_str(), CURLU_APPENDQUERY | CURLU_URLENCODE);
  }
  char* text = nullptr;
  if (curl_url_get(address.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) return std::nullopt;
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text;
}

}  // namespace wsol
