#include "workspace.hpp"

#include <algorithm>
#include <cmath>

#include "end_to_end/jpeg_edit.hpp"
#include "wsol/shards/shapes.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol::test {
namespace {

template <typename Stored>
std::vector<double> values_as(std::string_view bytes) {
  std::vector<Stored> stored(bytes.size() / sizeof(Stored));
  std::ranges::copy(bytes, reinterpret_cast<char*>(stored.data()));
  return {stored.begin(), stored.end()};
}

std::vector<double> values_of(const StoredTensor& tensor) {
  if (tensor.dtype == "F64") return values_as<double>(tensor.bytes);
  if (tensor.dtype == "I64") return values_as<std::int64_t>(tensor.bytes);
  EXPECT_EQ(tensor.dtype, "F32");
  return values_as<float>(tensor.bytes);
}

}  // namespace

Workspace::Workspace() { generate("Shapes", TruthKind::boxes, 41, 12); }

void Workspace::generate(const std::string& name, TruthKind truth, int train_images, int other_images) const {
  generate_shapes({.data_root = folder / "dataset", .metadata_root = folder / "metadata"},
                  {name, truth, train_images, other_images, other_images, 4, 64});
}

void Workspace::replace_an_image(const std::string& split) const {
  const auto path = folder / "dataset/Shapes" / split / "0/00000.jpg";
  auto bytes = read_file(path);
  change_brightness(bytes);
  write_file(path, bytes);
}

void Workspace::give_second_classes() const {
  for (const std::string split : {"train", "val", "test"}) {
    run_ok("cd metadata/Shapes/" + split +
           R"( && awk -F, 'NR == FNR { of[$1] = $2; next } { print $0 "," of[$1] } of[$1] == 1 { print $0 ",0" }' )"
           R"(class_labels.txt localization.txt > boxes && mv boxes localization.txt && sed -i 's/,1$/,0,1/' )"
           "class_labels.txt");
  }
}

void Workspace::unlist_an_image(const std::string& split) const {
  run_ok(fmt::format("sed -i '$d' metadata/Shapes/{}/*.txt", split));
}

std::string Workspace::train(int ranks, const std::string& name, const std::string& flags) {
  return fmt::format("OMP_NUM_THREADS=1 {} wsol_dist {} --experiment_name {} {}",
                     ranks > 1 ? fmt::format("mpirun -np {}", ranks) : "", quick, name, flags);
}

std::string Workspace::refusal(const std::string& command) const {
  const auto [status, output] = run(command);
  EXPECT_EQ(status, 2) << output;
  EXPECT_EQ(occurrences(output, "error: "), 1) << output;
  EXPECT_THAT(output, Not(HasSubstr("frame #")));
  return output;
}

History Workspace::history_of(const std::string& name) const {
  return parse_history(read_file(file_of(name, "metrics.jsonl")), name);
}

double Workspace::weight_difference(const std::string& first, const std::string& second) const {
  const auto one = read_safetensors(file_of(first, "last_checkpoint.safetensors"), {});
  const auto other = read_safetensors(file_of(second, "last_checkpoint.safetensors"), {});
  EXPECT_FALSE(one.tensors.empty());
  EXPECT_EQ(one.tensors.size(), other.tensors.size());
  double greatest = 0;
  for (const auto& [name, tensor] : one.tensors) {
    const auto values = values_of(tensor);
    const auto others = values_of(other.tensors.at(name));
    for (std::size_t at = 0; at < values.size(); ++at) {
      const double difference = std::abs(values[at] - others.at(at));
      greatest = std::isnan(difference) ? INFINITY : std::max(greatest, difference);
    }
  }
  return greatest;
}

void Workspace::expect_identical(const std::string& first, const std::string& second) const {
  EXPECT_EQ(weight_difference(first, second), 0);
  EXPECT_EQ(read_file(file_of(first, "metrics.jsonl")), read_file(file_of(second, "metrics.jsonl")));
  EXPECT_EQ(result_of(first).counts, result_of(second).counts);
}

void Workspace::expect_same_training(const std::string& first, const std::string& second) const {
  SCOPED_TRACE(first + " and " + second);
  EXPECT_EQ(weight_difference(first, second), 0);
  const auto kept = [&](const std::string& name) {
    auto history = history_of(name);
    std::erase_if(history, [](const EpochRecord& record) { return record.split == "test"; });
    const auto best = as_checkpoint(read_safetensors(file_of(name, "best_checkpoint.safetensors"), {}));
    return std::tuple(format_history(history), weights_fingerprint(best.file), best.provenance.stage->name());
  };
  EXPECT_EQ(kept(first), kept(second));
}

void Workspace::expect_trial_as_alone(const std::string& sweep, std::int64_t index, int ranks,
                                      const std::string& prefix) const {
  const auto alone = fmt::format("{}_{}_alone", sweep, index);
  run_ok(fmt::format(
      "{} OMP_NUM_THREADS=1 {} wsol_dist --config train_log/{}/config.ini --log_root train_log --experiment_name {} "
      "--cache_gb 0",
      prefix, ranks > 1 ? fmt::format("mpirun -np {}", ranks) : "", trial_of(sweep, index), alone));
  expect_same_training(trial_of(sweep, index), alone);
}

}  // namespace wsol::test
