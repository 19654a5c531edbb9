#include "html.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <span>

#include "files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/core/version.hpp"

namespace wsol::html {
namespace {

/// page.css hides the rest until they are asked for, since laying out thousands takes a browser seconds.
constexpr std::size_t rows_shown_at_first = 200;

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", int{letter});
    }
  }
  return escaped;
}

std::string data_url(std::string_view media_type, std::string_view bytes) {
  std::string base64(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  base64.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                                reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return fmt::format("data:{};base64,{}", media_type, base64);
}

std::string paragraph(std::string_view text) { return fmt::format("<p>{}</p>\n", escape(text)); }

std::string notice(std::string_view text) {
  log::warn("{}", text);
  return fmt::format("<p class='notice'>{}</p>\n", escape(text));
}

std::string section(std::string_view title, std::string_view html) {
  return html.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", escape(title), html);
}

std::string folded(std::string_view title, std::string_view html, bool is_open) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "", escape(title), html);
}

std::string grid(std::string_view html) {
  return html.empty() ? "" : fmt::format("<div class='grid'>\n{}</div>\n", html);
}

std::string headlines(const std::vector<Headline>& figures) {
  std::string html = "<div class='headlines'>";
  for (const auto& [name, value, remark] : figures) {
    html += fmt::format("<div>{}<b>{}</b><small>{}</small></div>", escape(name), escape(value), escape(remark));
  }
  return html + "</div>\n";
}

std::string table(std::string_view id, const std::vector<Row>& rows, int bar_column) {
  const auto body = std::span(rows).subspan(1);
  auto html = fmt::format("<div class='scroll'><table id='{}' class='sortable'><thead><tr>", escape(id));
  std::vector<const char*> classes;
  for (const auto& heading : rows.front()) {
    const auto is_number = [&, column = classes.size()](const Row& row) {
      return row[column].empty() || parse_number(row[column]);
    };
    classes.push_back(std::ranges::all_of(body, is_number) ? "" : " class='text'");
    html += fmt::format("<th{}><button>{}</button></th>", classes.back(), escape(heading));
  }
  html += "</tr></thead><tbody>\n";
  for (const auto& row : body) {
    html += "<tr>";
    for (int column = 0; column < std::ssize(row); ++column) {
      const auto percent = column == bar_column ? parse_number(row[column]) : std::nullopt;
      const auto bar = percent ? fmt::format(" style='--bar:{:.1f}%'", *percent) : "";
      html += fmt::format("<td{}{}>{}</td>", classes[column], bar, escape(row[column]));
    }
    html += "</tr>\n";
  }
  html += "</tbody></table></div>\n";
  if (body.size() > rows_shown_at_first) {
    html += fmt::format("<button class='more'>Show all {} rows, not only the first {}</button>\n", body.size(),
                        rows_shown_at_first);
  }
  return html;
}

std::string page(std::string_view title, std::string_view html) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style></head>
<body><h1>{0}</h1>
{2}<footer>Written by wsol_dist {3}</footer>
<script>{4}</script></body></html>
)",
                     escape(title), report_files().at("page.css"), html, escape(versions().at("wsol_dist")),
                     report_files().at("page.js"));
}

bool is_page(std::string_view text) {
  return text.starts_with("<!DOCTYPE html>") && text.find("<footer>Written by wsol_dist ") != std::string_view::npos;
}

}  // namespace wsol::html
