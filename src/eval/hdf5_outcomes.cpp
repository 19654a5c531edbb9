#include <algorithm>
#include <highfive/highfive.hpp>

#include "result_file.hpp"
#include "wsol/metrics/masks.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/shards/hdf5_file.hpp"

namespace wsol {
namespace {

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
  file.createAttribute("format_version", formats::outcomes.version);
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
}

std::vector<ImageOutcome> read_datasets(const HighFive::File& file, const Result& result) {
  // Sizes are compared with the result's first, so that nothing is allocated on the file's word alone.
  const auto evidence = file.getDataSet("evidence");
  const auto shape = evidence.getDimensions();
  const std::size_t widest = result.rule.has_masks ? 2 * bin_count(result.rule) : 256;
  if (shape.size() != 2 || std::cmp_not_equal(shape[0], result.images) || shape[1] > widest) return {};
  const auto read_column = [&]<typename T>(const char* name, std::vector<T>& values) {
    const auto column = file.getDataSet(name);
    if (column.getElementCount() == shape[0]) column.read(values);
  };
  std::vector<int> lengths;
  read_column("evidence_length", lengths);
  const auto fits_row = [&](int length) { return length > 0 && std::cmp_less_equal(length, shape[1]); };
  if (!std::ranges::all_of(lengths, fits_row)) return {};

  std::vector<ImageOutcome> outcomes(lengths.size());
  each_column([&]<typename T>(const char* name, T ImageOutcome::* member) {
    std::vector<T> values;
    read_column(name, values);
    for (std::size_t i = 0; i < std::min(values.size(), outcomes.size()); ++i) outcomes[i].*member = values[i];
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
}

}  // namespace

OutcomesFormat written_outcomes_format() { return OutcomesFormat::hdf5; }

std::string format_outcomes(const Result& result) {
  // In memory, since HDF5 cannot close a file on a full disk.
  const Hdf5File file("the outcomes", Hdf5File::Mode::in_memory);
  file.use([&](HighFive::File& open) { write_datasets(open, result); });
  return file.bytes();
}

std::vector<ImageOutcome> read_hdf5_outcomes(const fs::path& path, const Result& result) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  file.format_version(formats::outcomes.version);
  return file.use([&](const HighFive::File& open) { return read_datasets(open, result); });
}

bool is_hdf5_outcomes(const fs::path& path) {
  return Hdf5File::is_hdf5(path) && Hdf5File(path, Hdf5File::Mode::read).has("evidence_length");
}

}  // namespace wsol
