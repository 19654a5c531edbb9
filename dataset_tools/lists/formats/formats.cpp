#include "formats.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "../names.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

std::string split_of_folders(std::string_view path) {
  for (const auto& folder : folders_of_path(path)) {
    if (auto split = split_of_name(folder); !split.empty()) return split;
  }
  return "";
}

}  // namespace

Source source_of(fs::path path, std::string_view context, bool gives_truth) {
  auto split = split_in_name(without_extension(file_name_of(context)));
  if (split.empty()) split = split_of_folders(context);
  return {.path = std::move(path), .context = composed(context), .split = split, .gives_truth = gives_truth};
}

Row row_of(Source& source, std::string name, RegionKind kind) {
  const bool is_both = source.split == "train" && names_train_and_val(file_name_of(source.context));
  return {.source = &source,
          .names = {std::move(name)},
          .split = source.split,
          .split_weight = is_both ? Weight::fallback : Weight::hinted,
          .kind = kind};
}

Row row_of_one_image(Source& source) {
  source.is_of_one_image = true;
  source.split = split_of_folders(source.context);
  const auto file = file_name_of(source.context);
  // Of a file without an extension, what follows a dot is part of the name.
  const bool has_extension = extension_of(file).size() <= 5 && !parse_number(extension_of(file));
  return {
      .source = &source, .names = {std::string(has_extension ? without_extension(file) : file)}, .split = source.split};
}

void state_split(Row& row, std::string_view name) {
  const auto split = lowercase(name) == "restval" ? "train" : split_in_name(name);
  if (!split.empty()) {
    row.split = split;
    row.split_weight = names_train_and_val(name) ? Weight::fallback : Weight::stated;
  } else if (hints_at_split(name)) {
    row.source->doubt = fmt::format("puts images in '{}', which is not train, val or test", name);
  }
}

Corners bounds_of_points(std::span<const double> points) {
  Corners bounds{points[0], points[1], points[0], points[1]};
  for (std::size_t i = 0; i < points.size(); ++i) {
    bounds[i % 2] = std::min(bounds[i % 2], points[i]);
    bounds[2 + (i % 2)] = std::max(bounds[2 + (i % 2)], points[i]);
  }
  return bounds;
}

Corners bounds_when_turned(const Corners& box, double degrees, std::optional<std::array<double, 2>> pivot) {
  if (degrees == 0) return box;
  const auto [x, y] = pivot.value_or(std::array{(box[0] + box[2]) / 2, (box[1] + box[3]) / 2});
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  std::vector<double> points;
  for (const double across : {box[0] - x, box[2] - x}) {
    for (const double down : {box[1] - y, box[3] - y}) {
      points.push_back(x + (across * cosine) - (down * sine));
      points.push_back(y + (across * sine) + (down * cosine));
    }
  }
  return bounds_of_points(points);
}

bool is_yes(std::string_view text) {
  const auto word = lowercase(trim(text));
  return parse_number(word) == 1 || word == "true" || word == "yes";
}

}  // namespace wsol::listing
