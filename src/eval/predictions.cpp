#include "predictions.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr std::string_view separators = ",;\t";

/// The id, which may be quoted, and the rest of the line after its separator.
std::pair<std::string_view, std::string_view> split_id(std::string_view line) {
  const bool is_quoted = line.starts_with('"');
  if (is_quoted) line.remove_prefix(1);
  const auto end = std::min(line.find_first_of(is_quoted ? "\"" : separators), line.size());
  return {trim(line.substr(0, end)), line.substr(end)};
}

/// Whether an empty field comes before a label, which would then move up a rank.
bool has_gap(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '"'; });
  text.erase(text.find_last_not_of(separators) + 1);
  return std::ranges::adjacent_find(
             text, [](char a, char b) { return a == b && separators.find(a) != std::string::npos; }) != text.end();
}

std::vector<int> parse_labels(std::string_view text, int class_count, const std::string& place) {
  if (has_gap(std::string(text))) throw InputError("{}: a field between the id and a label is empty", place);
  std::vector<int> labels;
  // Brackets and quotes, because pandas writes a column of lists as "[3, 1, 2]".
  for (const auto& word : split_words(text, ",;\t \"[]")) {
    const auto label = parse_number(word);
    if (!label || *label != std::floor(*label) || *label < 0 || *label >= class_count) {
      throw InputError("{}: {:?} is not a label from 0 to {}; expected id,label,label,... with the likeliest first",
                       place, word, class_count - 1);
    }
    if (std::ranges::count(labels, *label) > 0) {
      throw InputError("{}: label {} is ranked twice; a line holds only the id and the predicted labels", place,
                       *label);
    }
    labels.push_back(static_cast<int>(*label));
    if (labels.size() == 5) break;
  }
  if (labels.empty()) throw InputError("{}: no label follows the id; expected id,label,label,...", place);
  return labels;
}

class PredictedMaps : public MapSource {
 public:
  PredictedMaps(std::unique_ptr<MapSource> maps, fs::path path) : maps_(std::move(maps)), path_(std::move(path)) {}

  void check(const Split& split, const Communicator& group) override {
    maps_->check(split, group);
    group.on_root([&] { read_predictions(path_, split); });
  }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    labels_ = read_predictions(path_, split);
    batches_ = batches;
    next_batch_ = 0;
    maps_->begin(split, std::move(batches));
  }

  MapBatch next() override {
    auto batch = maps_->next();
    const auto [first, count] = batches_.at(next_batch_++);
    batch.ranked_labels.assign(labels_.begin() + first, labels_.begin() + first + count);
    return batch;
  }

  Settings description() const override {
    return overlay({{"predictions", fs::absolute(path_).lexically_normal()}}, maps_->description());
  }

  std::map<std::string, std::int64_t> remarks() const override { return maps_->remarks(); }

 private:
  std::unique_ptr<MapSource> maps_;
  fs::path path_;
  std::vector<std::vector<int>> labels_;
  std::vector<ImageRange> batches_;
  std::size_t next_batch_ = 0;
};

}  // namespace

std::vector<std::vector<int>> read_predictions(const fs::path& path, const Split& split) {
  std::unordered_map<std::string_view, std::int64_t> images;
  for (std::int64_t image = 0; image < split.size(); ++image) images[split.id(image)] = image;
  std::vector<std::vector<int>> labels(split.size());
  const auto text = read_text(path);
  int line_number = 0;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find_first_of("\r\n", start), text.size());
    const auto [id, rest] = split_id(trim(std::string_view(text).substr(start, end - start)));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_number;
    const auto image = images.find(id);
    if (image == images.end()) continue;  // A header, a blank line or an image of another split.
    const auto place = fmt::format("{}:{}", path, line_number);
    if (!labels[image->second].empty()) throw InputError("{}: {} has a second line", place, id);
    labels[image->second] = parse_labels(rest, split.class_count(), place);
  }
  if (const auto missing = std::ranges::count(labels, std::vector<int>()); missing > 0) {
    throw InputError(
        "{} has no line for {} of the {} images, the first being {}; expected id,label,label,... with the id first, as "
        "in image_ids.txt",
        path, missing, split.size(), split.id(std::ranges::find(labels, std::vector<int>()) - labels.begin()));
  }
  return labels;
}

std::unique_ptr<MapSource> with_predictions(std::unique_ptr<MapSource> maps, const fs::path& path) {
  return std::make_unique<PredictedMaps>(std::move(maps), path);
}

}  // namespace wsol
