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

/// Likewise for those that version 1 lacks, with a function that gives an outcome's member.
void each_later_column(const auto& visit) {
  visit("error_kind", [](auto& image) -> auto& { return image.error_kind; });
  visit("object_area", [](auto& image) -> auto& { return image.object_area; });
  visit("pointing", [](auto& image) -> auto& { return image.games.pointing; });
  visit("energy", [](auto& image) -> auto& { return image.games.energy; });
}

/// Likewise for the members of WholeImage, whose values lie end to end, beside a column of their lengths.
void each_ragged_column(const auto& visit) {
  visit("corloc", &WholeImage::corloc);
  visit("seeds", &WholeImage::seeds);
}

void write_later_columns(HighFive::File& file, const std::vector<ImageOutcome>& outcomes) {
  std::vector<int> values(outcomes.size());
  each_later_column([&](const char* name, const auto& member) {
    std::ranges::transform(outcomes, values.begin(), member);
    file.createDataSet(name, values);
  });
  each_ragged_column([&]<typename Row>(const std::string& name, Row WholeImage::* member) {
    Row all;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const auto& row = outcomes[i].whole.*member;
      all.insert(all.end(), row.begin(), row.end());
      values[i] = static_cast<int>(row.size());
    }
    if (all.empty()) return;
    file.createDataSet(name, all);
    file.createDataSet(name + "_length", values);
  });
}

/// What is missing or damaged is left as it is, and the result's checksum tells.
void read_later_columns(const HighFive::File& file, std::vector<ImageOutcome>& outcomes) {
  const auto column = [&](const std::string& name) {
    const bool is_whole = file.exist(name) && file.getDataSet(name).getElementCount() == outcomes.size();
    return is_whole ? file.getDataSet(name).read<std::vector<int>>() : std::vector<int>();
  };
  each_later_column([&](const char* name, const auto& member) {
    const auto values = column(name);
    for (std::size_t i = 0; i < values.size(); ++i) member(outcomes[i]) = values[i];
  });
  each_ragged_column([&]<typename Row>(const std::string& name, Row WholeImage::* member) {
    const auto lengths = column(name + "_length");
    if (lengths.empty() || file.getDataSet(name).getElementCount() > file.getFileSize()) return;
    const auto all = file.getDataSet(name).template read<Row>();
    auto next = all.begin();
    for (std::size_t i = 0; i < lengths.size() && lengths[i] >= 0 && lengths[i] <= all.end() - next;
         next += lengths[i++]) {
      (outcomes[i].whole.*member).assign(next, next + lengths[i]);
    }
  });
}

void write_datasets(HighFive::File& file, const Result& result) {
  const auto& outcomes = result.outcomes;
  file.createAttribute("format_version", formats::outcomes.version);
  each_column([&]<typename T>(const char* name, T ImageOutcome::* member) {
    std::vector<T> values(outcomes.size());
    std::ranges::transform(outcomes, values.begin(), member);
    file.createDataSet(name, values);
  });
  write_later_columns(file, outcomes);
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
  if (shape.size() != 2 || std::cmp_not_equal(shape[0], result.samples()) || shape[1] > widest) return {};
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
  read_later_columns(file, outcomes);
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
