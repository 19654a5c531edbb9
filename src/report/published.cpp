#include "published.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "files.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {

std::optional<double> published_score(const Result& result, const std::string& architecture,
                                      const std::string& method) {
  static const auto paper = parse_settings(report_files().at("published.ini"), "published.ini");
  const auto metric = metric_name(result);
  if (!result.is_official || result.split != "test" || (metric != "MaxBoxAccV2" && metric != "PxAP")) return {};
  const auto architectures = split_words(paper.at("architectures"));
  const auto column = std::ranges::find(architectures, architecture) - architectures.begin();
  const auto row = paper.find(result.dataset + "." + method);
  if (row == paper.end() || column == std::ssize(architectures)) return {};

  const auto text = split_words(row->second)[column];
  if (text.find_first_of("+-") != 0) return parse_number(text);
  return *published_score(result, architecture, "cam") + *parse_number(text.substr(text[0] == '+' ? 1 : 0));
}

std::string metric_name(const Result& result) {
  auto ious = result.rule.ious;
  std::ranges::sort(ious);
  if (result.rule.has_masks || !result.rule.averages_ious || ious == Rule().ious) return result.metric;
  return fmt::format("{} at IoU {}", result.metric, fmt::join(ious, ", "));
}

}  // namespace wsol::report
