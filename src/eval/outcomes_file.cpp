#include "outcomes_file.hpp"

#include <algorithm>

#include "hdf5.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/boxes.hpp"

namespace wsol {
namespace {

constexpr int format_version = 1;
constexpr std::size_t slab = 1024;  // Rows of evidence in memory at once, beside the outcomes.

/// Calls `visit(name, member)` for each dataset that holds one value an image.
void each_column(const auto& visit) {
  visit("id", &ImageOutcome::id);
  visit("label", &ImageOutcome::label);
  visit("predicted_label", &ImageOutcome::predicted_label);
  visit("label_rank", &ImageOutcome::label_rank);
  visit("quality", &ImageOutcome::quality);
}

void write_datasets(HighFive::File& file, const Result& result) {
  const auto& outcomes = result.outcomes;
  file.createAttribute("format_version", format_version);
  each_column([&]<typename T>(const char* name, T ImageOutcome::* member) {
    std::vector<T> values(outcomes.size());
    std::ranges::transform(outcomes, values.begin(), member);
    file.createDataSet(name, values);
  });
  std::vector<int> lengths(outcomes.size());
  std::ranges::transform(outcomes, lengths.begin(),
                         [](const auto& image) { return static_cast<int>(image.evidence.size()); });
  file.createDataSet("evidence_length", lengths);

  const std::size_t width = std::ranges::max(lengths);
  const HighFive::DataSpace shape({outcomes.size(), width});
  auto evidence = result.rule.has_masks ? file.createDataSet<std::uint16_t>("evidence", shape)
                                        : file.createDataSet<std::uint8_t>("evidence", shape);
  for (std::size_t first = 0; first < outcomes.size(); first += slab) {
    const auto count = std::min(slab, outcomes.size() - first);
    Evidence rows(count * width);
    for (std::size_t i = 0; i < count; ++i) std::ranges::copy(outcomes[first + i].evidence, &rows[i * width]);
    evidence.select({first, 0}, {count, width}).write_raw(rows.data());
  }
  file.flush();  // Closing would not report a full disk.
}

}  // namespace

void write_outcomes(const fs::path& path, const Result& result) {
  publish(path, [&](const fs::path& temporary) {
    hdf5::writing(path, [&] {
      auto file = hdf5::open(temporary, HighFive::File::Truncate);
      write_datasets(file, result);
    });
  });
}

std::vector<ImageOutcome> read_outcomes(const fs::path& path) {
  return hdf5::reading(path, [&] {
    const auto file = hdf5::open(path, HighFive::File::ReadOnly);
    hdf5::refuse_newer_version(file, format_version);
    const auto lengths = file.getDataSet("evidence_length").read<std::vector<int>>();
    const auto evidence = file.getDataSet("evidence");
    const auto shape = evidence.getDimensions();
    const auto require = [&](bool condition) {
      if (!condition) throw InputError("{} is damaged: the sizes of its datasets disagree; evaluate again", path);
    };
    require(shape.size() == 2 && shape[0] == lengths.size());
    require(
        std::ranges::all_of(lengths, [&](int length) { return length > 0 && std::cmp_less_equal(length, shape[1]); }));

    std::vector<ImageOutcome> outcomes(lengths.size());
    each_column([&]<typename T>(const char* name, T ImageOutcome::* member) {
      const auto values = file.getDataSet(name).read<std::vector<T>>();
      require(values.size() == outcomes.size());
      for (std::size_t i = 0; i < values.size(); ++i) outcomes[i].*member = values[i];
    });
    for (std::size_t first = 0; first < outcomes.size(); first += slab) {
      const auto count = std::min(slab, outcomes.size() - first);
      Evidence rows(count * shape[1]);
      evidence.select({first, 0}, {count, shape[1]}).read_raw(rows.data());
      for (std::size_t i = 0; i < count; ++i) {
        outcomes[first + i].evidence.assign(&rows[i * shape[1]], &rows[i * shape[1]] + lengths[first + i]);
      }
    }
    return outcomes;
  });
}

std::string outcomes_checksum(const std::vector<ImageOutcome>& outcomes) {
  std::uint64_t sum = 0;
  for (const auto& image : outcomes) {
    sum = checksum(fmt::format("{},{},{},{}", image.id, image.label, image.predicted_label, image.label_rank), sum);
    sum = checksum(std::as_bytes(std::span(image.evidence)), sum);
  }
  return fmt::format("{:016x}", sum);
}

std::string format_images_csv(const Result& result) {
  std::vector<std::string> header = {"id", "label", "predicted_label", "label_rank", "quality"};
  std::vector<double> thresholds;
  for (const auto& score : result.scores) {
    if (!score.name.starts_with("MaxBoxAcc@")) continue;
    header.push_back("iou_for_" + score.name.substr(score.name.find('@') + 1));
    thresholds.push_back(score.threshold.value_or(0));
  }
  auto text = csv_line(header);
  for (const auto& image : result.outcomes) {
    std::vector<std::string> fields = {
        image.id, std::to_string(image.label), image.predicted_label < 0 ? "" : std::to_string(image.predicted_label),
        image.label_rank == 0 ? "" : std::to_string(image.label_rank), fmt::format("{:.4g}", image.quality)};
    for (const double threshold : thresholds) fields.push_back(std::to_string(iou_at(image.evidence, threshold)));
    text += csv_line(fields);
  }
  return text;
}

}  // namespace wsol
