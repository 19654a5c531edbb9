#include "prediction_reader.hpp"

#include <fstream>
#include <map>

#include "wsol/core/json.hpp"
#include "wsol/records/formats.hpp"

namespace wsol::report {
namespace {

/// The entries of one of the file's arrays.
class EntryReader {
 public:
  EntryReader(const fs::path& path, std::string_view array) : origin_(path.string()), file_(path, std::ios::binary) {
    const auto start = fmt::format("\"{}\":[", array);
    do {
      read_line();
    } while (!line_.starts_with(start));
    has_ended_ = line_.size() > start.size();
  }

  /// Null after the last.
  nlohmann::json next() {
    if (has_ended_) return {};
    read_line();
    has_ended_ = !line_.ends_with("},");
    // The last is followed by a bracket, and by a comma or the file's closing brace.
    return parse_json(std::string_view(line_).substr(0, has_ended_ ? line_.rfind(']') : line_.size() - 1), origin_);
  }

 private:
  void read_line() {
    if (std::getline(file_, line_)) return;
    throw InputError("{} is cut short, or is no longer laid out as wsol_dist predict wrote it", origin_);
  }

  std::string origin_;
  std::ifstream file_;
  std::string line_;
  bool has_ended_ = false;
};

/// The members that come before the images.
nlohmann::json read_heading(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string line;
  for (int count = 0; count < 3 && std::getline(file, line); ++count) text += line;
  return parse_json(text + "\"images\":[]}", path.string());
}

}  // namespace

PredictionsInfo read_predictions(const fs::path& path, const std::function<void(PredictedImage)>& take_image,
                                 const std::function<void(std::string, std::string)>& take_unreadable) {
  try {
    EntryReader images(path, "images");
    const auto heading = read_heading(path);
    const auto& stated = heading.at("info");
    formats::predictions.check(stated.at("format_version"), path.string());
    PredictionsInfo info{stated.at("source"), stated.at("threshold_note"), stated.value("upright", false)};
    if (const auto& value = stated.at("threshold"); !value.is_null()) {
      info.threshold = fmt::format("{:.3g}, {}", value.get<double>(), info.threshold);
    }
    std::map<nlohmann::json, std::string> class_names;
    for (const auto& category : heading.at("categories")) class_names[category.at("id")] = category.at("name");

    EntryReader annotations(path, "annotations");
    auto box = annotations.next();
    for (auto entry = images.next(); !entry.is_null(); entry = images.next()) {
      PredictedImage image{entry.at("file_name"), {entry.at("width"), entry.at("height")}};
      for (; !box.is_null() && box.at("image_id") == entry.at("id"); box = annotations.next()) {
        const double score = box.at("score");
        image.boxes.push_back({class_names[box.at("category_id")], box.at("bbox"), score, box.value("quality", score)});
        info.has_quality = box.contains("quality");
      }
      take_image(std::move(image));
    }
    if (!box.is_null()) throw InputError("the annotations of {} are no longer in the order of its images", path);
    EntryReader unreadable(path, "unreadable");
    for (auto entry = unreadable.next(); !entry.is_null(); entry = unreadable.next()) {
      take_unreadable(entry.at("file_name"), entry.at("error"));
    }
    return info;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is malformed: {}", path, error.what());
  }
}

}  // namespace wsol::report
