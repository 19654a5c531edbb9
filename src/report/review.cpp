#include "review.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "html.hpp"
#include "prediction_reader.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/eval/overlay.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol::report {
namespace {

/// Of the images that have the lowest keys, at most a given number. The earlier wins a tie.
class Shortlist {
 public:
  explicit Shortlist(std::size_t length) : length_(length) {}

  void offer(double key, const PredictedImage& image) {
    if (kept_.size() == length_ && (length_ == 0 || key >= kept_.rbegin()->first)) return;
    kept_.emplace(key, image);
    if (kept_.size() > length_) kept_.erase(std::prev(kept_.end()));
  }

  std::vector<PredictedImage> images() const {
    std::vector<PredictedImage> in_order;
    for (const auto& [key, image] : kept_) in_order.push_back(image);
    return in_order;
  }

 private:
  std::size_t length_;
  std::multimap<double, PredictedImage> kept_;
};

struct BoxTotals {
  std::int64_t boxes = 0;
  double quality = 0;
  double score = 0;
};

/// All that the page shows of the file.
struct Survey {
  static constexpr std::size_t most_unreadable_shown = 50;

  Shortlist least_certain;
  Shortlist random;
  std::uint64_t seed;
  std::int64_t images = 0;
  std::int64_t boxes = 0;
  std::int64_t without_box = 0;
  std::int64_t unreadable = 0;
  std::array<std::int64_t, 10> boxes_by_quality{};
  std::map<std::string, BoxTotals> classes;
  std::vector<html::Row> unreadable_rows{{"Image", "Why"}};

  void add(const PredictedImage& image) {
    ++images;
    if (image.boxes.empty()) ++without_box;
    least_certain.offer(image.boxes.empty() ? -1 : std::ranges::min(image.boxes, {}, &PredictedBox::quality).quality,
                        image);
    random.offer(static_cast<double>(checksum(image.name, seed)), image);
    for (const auto& box : image.boxes) {
      ++boxes;
      ++boxes_by_quality[static_cast<std::size_t>(std::clamp(box.quality * 10, 0.0, 9.0))];
      auto& totals = classes[box.class_name];
      totals = {totals.boxes + 1, totals.quality + box.quality, totals.score + box.score};
    }
  }
};

/// Where the file says that the images were, unless --data_root says where they are now.
fs::path folder_of_images(const fs::path& predictions, const Settings& source, const ReportOptions& options) {
  const auto stated = [&](const char* name) { return source.contains(name) ? source.at(name) : ""; };
  if (!source.contains("images")) {
    return (options.data_root.empty() ? fs::path(stated("data_root")) : options.data_root) / stated("dataset_name");
  }
  if (!options.data_root.empty()) return options.data_root;
  const fs::path then = stated("images");
  return fs::exists(then) ? then : predictions.parent_path() / (then / "").parent_path().filename();
}

std::string picture_file(const fs::path& file, const PredictedImage& image, bool is_upright) {
  check_file_size(file, max_image_bytes);
  const auto decoded = is_upright ? read_upright(file) : decode_image(read_file(file), file.string());
  if (decoded.size != image.size) throw InputError("{} no longer has the size that it was predicted at", file);
  auto picture = picture_of(decoded);
  const auto on_grid = [](double place, int side) {
    return static_cast<int>(std::lround(std::clamp(place / side, 0.0, 1.0) * map_side));
  };
  for (const auto& box : image.boxes) {
    const auto [x, y, width, height] = box.bbox;
    draw_box(picture,
             {on_grid(x, image.size.width), on_grid(y, image.size.height), on_grid(x + width, image.size.width) - 1,
              on_grid(y + height, image.size.height) - 1},
             predicted_colour);
  }
  return encode_image(picture.rgb, picture.size, ".jpg");
}

std::string boxes_in_words(const PredictedImage& image, bool has_quality) {
  constexpr std::size_t most_named = 4;
  std::string html = image.boxes.empty() ? "<b>No box</b><br>" : "";
  for (const auto& box : std::span(image.boxes).first(std::min(image.boxes.size(), most_named))) {
    const auto quality = has_quality ? fmt::format("<b>quality {:.2f}</b> &middot; ", box.quality) : "";
    html += fmt::format("{}{} {:.2f}<br>", quality, html::escape(box.class_name), box.score);
  }
  return image.boxes.size() > most_named ? fmt::format("{}and {} more<br>", html, image.boxes.size() - most_named)
                                         : html;
}

std::string review_gallery(const std::vector<PredictedImage>& images, const fs::path& folder,
                           const PredictionsInfo& info, int threads) {
  std::vector<std::string> figures(images.size());
  std::vector<std::string> errors(images.size());
  parallel_for(std::ssize(images), threads, [&](std::int64_t place, int /*worker*/) {
    const auto& image = images[place];
    const auto name = html::escape(image.name);
    std::string picture;
    try {
      const auto file = picture_file(folder / image.name, image, info.is_upright);
      picture = fmt::format("<img alt='{}' src='{}'>", name, html::data_url("image/jpeg", file));
    } catch (const InputError& error) {
      errors[place] = error.what();
    }
    figures[place] = fmt::format("<figure>{}<figcaption>{}<small>{}</small></figcaption></figure>\n", picture,
                                 boxes_in_words(image, info.has_quality), name);
  });
  std::string body;
  for (const auto& one : figures) body += one;
  std::erase(errors, "");
  const auto missing = errors.empty()
                           ? ""
                           : html::notice(fmt::format("{} of these images cannot be shown; if they have moved, name "
                                                      "their folder with --data_root. The first: {}",
                                                      errors.size(), errors.front()));
  return images.empty() ? "" : fmt::format("{}<div class='grid photos'>\n{}</div>\n", missing, body);
}

std::string quality_table(const Survey& survey) {
  std::vector<html::Row> rows{{"Quality", "Boxes", "%"}};
  for (int tenth = 0; tenth < std::ssize(survey.boxes_by_quality); ++tenth) {
    const auto count = survey.boxes_by_quality[tenth];
    rows.push_back({fmt::format("{:.1f} to {:.1f}", tenth / 10.0, (tenth + 1) / 10.0), fmt::to_string(count),
                    fmt::format("{:.1f}", 100.0 * count / std::max<std::int64_t>(survey.boxes, 1))});
  }
  return html::table("quality", rows, 2);
}

std::string predicted_classes_table(const Survey& survey, bool has_quality) {
  std::vector<html::Row> rows{{"Class", "Boxes", "Mean quality", "Mean score"}};
  for (const auto& [name, totals] : survey.classes) {
    rows.push_back({name, fmt::to_string(totals.boxes),
                    has_quality ? fmt::format("{:.2f}", totals.quality / totals.boxes) : "",
                    fmt::format("{:.2f}", totals.score / totals.boxes)});
  }
  return html::table("classes", rows);
}

}  // namespace

std::string review_page(const fs::path& predictions, const ReportOptions& options) {
  // One picture stands where a run's page has three galleries of pairs.
  Survey survey{Shortlist(6 * options.examples), Shortlist(2 * options.examples),
                static_cast<std::uint64_t>(options.seed)};
  const auto info = read_predictions(
      predictions, [&](const PredictedImage& image) { survey.add(image); },
      [&](std::string name, std::string error) {
        ++survey.unreadable;
        if (survey.unreadable_rows.size() > Survey::most_unreadable_shown) return;
        survey.unreadable_rows.push_back({std::move(name), std::move(error)});
      });
  const auto folder = folder_of_images(predictions, info.source, options);
  const auto gallery = [&](const Shortlist& list) {
    return review_gallery(list.images(), folder, info, options.threads);
  };

  auto body = html::paragraph("Predictions, which no truth was consulted for. Threshold: " + info.threshold + ".");
  body += html::headlines({{"Images", fmt::to_string(survey.images)},
                           {"Boxes", fmt::to_string(survey.boxes)},
                           {"Images with no box", fmt::to_string(survey.without_box)},
                           {"Unreadable", fmt::to_string(survey.unreadable)}});
  if (options.examples > 0) {
    const auto* order =
        info.has_quality
            ? "Quality is how little a box changes with the threshold, from 0 to 1. A low one is more often wrong. The "
              "number after a class is its score."
            : "These boxes have no quality, so they are in the order of their scores.";
    body += html::section("Least certain", html::paragraph(order) + gallery(survey.least_certain));
  }
  if (survey.images > 6 * options.examples) body += html::section("Random", gallery(survey.random));
  if (info.has_quality) body += html::section("Quality", quality_table(survey));
  body += html::section("Classes", predicted_classes_table(survey, info.has_quality));
  if (survey.unreadable > 0) {
    const auto shown = fmt::format("{} of {} are listed.", survey.unreadable_rows.size() - 1, survey.unreadable);
    body += html::section("Unreadable", html::paragraph(shown) + html::table("unreadable", survey.unreadable_rows));
  }
  std::vector<html::Row> source{{"Name", "Value"}};
  for (const auto& [name, value] : info.source) source.push_back({name, value});
  body += html::section("Record", html::folded("Source", html::table("Source", source)));
  return html::page(predictions.filename().string(), body);
}

}  // namespace wsol::report
