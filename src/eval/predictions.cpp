#include "predictions.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>

#include "wsol/core/delimited.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/evaluator.hpp"

namespace wsol {
namespace {

constexpr const char* prediction_form = "id,label,label,...";

/// The words after the id. One field may hold several, since pandas writes a column of lists as "[3, 1, 2]".
std::vector<std::string> words_of_row(const DelimitedFile& file) {
  std::vector<std::string> words;
  for (std::size_t field = 1; field < file.field_count() && words.size() < most_ranked_labels; ++field) {
    // The labels after it would move up a rank.
    if (file.field(field).empty()) throw file.fault("a field between the id and a label is empty");
    std::ranges::move(split_words(file.field(field), ",;\t \"[]"), std::back_inserter(words));
  }
  return words;
}

std::vector<int> labels_of_row(const DelimitedFile& file, int class_count) {
  std::vector<int> labels;
  for (const auto& word : words_of_row(file)) {
    const auto label = parse_number(word);
    if (!label || *label != std::floor(*label) || *label < 0 || *label >= class_count) {
      throw file.fault(fmt::format("{:?} is not a label from 0 to {}; expected {} with the likeliest first", word,
                                   class_count - 1, prediction_form));
    }
    if (std::ranges::count(labels, *label) > 0) {
      throw file.fault(
          fmt::format("label {} is ranked twice; a line holds only the id and the predicted labels", *label));
    }
    labels.push_back(static_cast<int>(*label));
    if (labels.size() == most_ranked_labels) break;
  }
  if (labels.empty()) throw file.fault(fmt::format("no label follows the id; expected {}", prediction_form));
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

  void finish(const Communicator& group) override { maps_->finish(group); }
  std::optional<MapOptions> stored_options() const override { return maps_->stored_options(); }
  Provenance provenance() const override { return maps_->provenance(); }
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
  for (DelimitedFile file(path, prediction_form, Separators::any); file.next();) {
    const auto image = images.find(file.field(0));
    if (image == images.end()) continue;  // A header, or an image of another split.
    if (!labels[image->second].empty()) throw file.fault(fmt::format("{} has a second line", file.field(0)));
    labels[image->second] = labels_of_row(file, split.class_count());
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
