#include "timing.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <sstream>

#include "metrics/plain_boxes.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/maps/npy.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol::bench {
namespace {

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::vector<ScoreMap> load_maps(const Workload& workload, const Split& split) {
  std::vector<ScoreMap> maps;
  for (std::int64_t image = 0; image < split.size(); ++image) {
    RawMap raw;
    read_npy(workload.map_file(split.id(image)), raw);
    maps.push_back(std::move(raw.values));
  }
  return maps;
}

rusage run_shell(std::string command) {
  std::string shell = "sh";
  std::string flag = "-c";
  const std::array<char*, 4> words = {shell.data(), flag.data(), command.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (::posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ) != 0 ||
      ::wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw Error("this failed: {}", command);
  }
  return usage;
}

double plain_box_score(const std::vector<ScoreMap>& maps, const Split& split, const Rule& rule) {
  const auto ious = rule.headline_ious();
  std::vector correct(ious.size(), std::vector<int>(rule.threshold_count()));
  for (std::int64_t image = 0; image < split.size(); ++image) {
    const auto best = test::plain_best_ious(maps[image], split.boxes(image), rule);
    for (std::size_t i = 0; i < ious.size(); ++i) {
      for (std::size_t index = 0; index < best.size(); ++index)
        correct[i][index] += best[index] >= ious[i] / 100.0 ? 1 : 0;
    }
  }
  double sum = 0;
  for (const auto& counts : correct) sum += std::ranges::max(counts);
  return 100 * sum / static_cast<double>(ious.size() * maps.size());
}

double plain_mask_score(const std::vector<ScoreMap>& maps, const Split& split, const Rule& rule) {
  std::vector<double> edges(rule.threshold_count() + 1, 1);
  for (int index = 0; index < rule.threshold_count(); ++index) edges[index] = rule.threshold(index);
  std::vector histograms(2, std::vector<std::int64_t>(edges.size()));
  for (std::int64_t image = 0; image < split.size(); ++image) {
    const auto truth = split.mask(image);
    for (int i = 0; i < map_pixels; ++i) {
      if (truth[i] != mask_ignored)
        ++histograms[truth[i]][std::ranges::upper_bound(edges, maps[image][i]) - edges.begin() - 1];
    }
  }
  return PixelCurve(histograms[mask_foreground], histograms[mask_background]).pxap().value();
}

}  // namespace

Timing time_scoring(const Workload& workload, const Rule& rule) {
  const auto split = workload.open();
  const auto maps = load_maps(workload, split);
  BoxFinder finder;
  std::vector<double> passes;
  double score = 0;
  for (const double end = processor_seconds() + 1; passes.size() < 5 || processor_seconds() < end;) {
    const double start = processor_seconds();
    Tally tally(rule);
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (!rule.has_masks) finder.read(maps[image], rule.all_contours);
      tally.add(rule.has_masks ? mask_evidence(maps[image], split.mask(image), rule)
                               : finder.evidence(split.boxes(image)));
    }
    score = tally.localization().value();
    passes.push_back(processor_seconds() - start);
  }
  std::ranges::sort(passes);
  return {passes[passes.size() / 2] / static_cast<double>(split.size()), score};
}

Timing time_plain_scoring(const Workload& workload, const Rule& rule) {
  const auto split = workload.open();
  const auto maps = load_maps(workload, split);
  const double start = processor_seconds();
  const double score = (rule.has_masks ? plain_mask_score : plain_box_score)(maps, split, rule);
  return {(processor_seconds() - start) / static_cast<double>(split.size()), score};
}

Timing time_command(const Workload& workload) {
  fs::remove_all(workload.data.shard_root);  // A user's first run packs the lists too.
  const auto usage = run_shell(
      fmt::format("cd '{}' && wsol_dist evaluate --dataset {} --scoremap_root maps --output result.json >output",
                  workload.folder, workload.data.dataset_name));
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  };
  // A child's peak memory is at least its parent's, so the outcomes stay out of this process.
  fs::remove(workload.folder / "result.outcomes.h5");
  const auto result = read_result(workload.folder);
  return {(seconds(usage.ru_utime) + seconds(usage.ru_stime)) / static_cast<double>(result.images), result.localization,
          static_cast<double>(usage.ru_maxrss) / 1024};
}

Timing time_reference(const std::string& command, const Workload& workload, const Rule& rule, bool reads_files) {
  const auto answer = workload.folder / "answer";
  run_shell(fmt::format("{} '{}' {} {}{} >'{}'", command, workload.folder, workload.data.dataset_name,
                        rule.all_contours ? "v2" : "v1", reads_files ? " --reads_files" : "", answer));
  Timing timing;
  if (!(std::istringstream(read_text(answer)) >> timing.seconds_per_image >> timing.score)) {
    throw Error("the reference command printed no time and score");
  }
  return timing;
}

}  // namespace wsol::bench
