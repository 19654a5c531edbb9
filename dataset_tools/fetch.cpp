#include <fmt/ranges.h>

#include <algorithm>

#include "commands.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/fetch/download.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/lists/lists.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {
namespace {

/// Gets what it can of one benchmark, and collects what is left for a person to do.
struct Fetcher {
  std::string lists_from = "https://raw.githubusercontent.com/clovaai/wsolevaluation";
  std::string archives_from;
  bool images = true;
  bool overwrite = false;
  std::vector<std::string> failures;
  std::vector<std::string> by_hand;

  void fetch_list(const Benchmark& benchmark, const ListDescriptor& list, const fs::path& folder) const {
    const auto path = folder / list.file;
    if (fs::exists(path) && git_blob_id(path) == list.blob) return;
    // Lists that were derived from ImageNet's images are nobody's work, so the official ones replace them.
    if (fs::exists(path) && !overwrite && !fs::exists(path.parent_path() / derived_lists_note)) {
      throw InputError("{} differs from the official list and was kept; --overwrite replaces it", path);
    }
    const auto relative = fmt::format("metadata/{}/{}", benchmark.name, list.file);
    const bool is_remote = lists_from.find("://") != std::string::npos;
    const auto source = fmt::format("{}/{}{}", lists_from, is_remote ? list.commit + "/" : "", relative);
    const auto check = [&](const fs::path& file) {
      if (git_blob_id(file) == list.blob) return;
      throw InputError("{} is not the official list: its digest differs from that at commit {}", source, list.commit);
    };
    if (is_remote) {
      download(source, path, check);
    } else if (fs::exists(source)) {
      auto text = read_file(source);
      publish(path, [&](const fs::path& temporary) {
        write_file(temporary, text);
        if (git_blob_id(temporary) == list.blob) return;
        std::erase(text, '\r');  // As Git for Windows checks files out.
        write_file(temporary, text);
        check(temporary);
      });
    } else if (list.file.ends_with("mapping.txt")) {
      log::warn("{} is absent; ImageNetV2's hashed file names need it, from commit {}", source, list.commit);
    } else {
      throw InputError("{} is absent; --lists_from must be a checkout of clovaai/wsolevaluation", source);
    }
  }

  void fetch_lists(const Benchmark& benchmark, const std::string& split, const fs::path& folder) {
    auto lists = benchmark.lists;
    std::erase_if(lists, [&](const auto& list) { return !list.file.starts_with(split + "/"); });
    // The ids come last, because that file says that the split's lists are there.
    std::ranges::stable_partition(lists, [](const auto& list) { return !list.file.ends_with("/image_ids.txt"); });
    try {
      for (const auto& list : lists) fetch_list(benchmark, list, folder);
      fs::remove(folder / split / derived_lists_note);
      log::info("{} {}: the official lists are in {}", benchmark.name, split, folder / split);
    } catch (const InputError& error) {
      failures.emplace_back(error.what());
    }
  }

  void fetch_images(const ArchiveDescriptor& archive, const fs::path& path) {
    const auto advice = fmt::format("get {} from {} and put it, not unpacked, at {}", archive.file, archive.page, path);
    if (archive.url.empty() && !fs::exists(path)) {
      by_hand.push_back("log in, " + advice);
      return;
    }
    const bool is_mirrored = !archive.url.empty() && !archives_from.empty();
    try {
      fetch_archive(is_mirrored ? archives_from + "/" + archive.file : archive.url, path, archive.digests);
      log::info("{} is there", path);
    } catch (const InputError& error) {
      failures.push_back(fmt::format("{}\n    Instead, {}", error.what(), advice));
    }
  }

  void fetch_dataset(const DataOptions& data, const std::string& only_split) {
    const auto* benchmark = find_benchmark(data.dataset_name);
    if (benchmark == nullptr) {
      throw InputError(
          "only CUB, ILSVRC (ImageNet) and OpenImages can be fetched, not '{}'; for your own images see "
          "wsol_data lists --help",
          data.dataset_name);
    }
    log::info("{}", benchmark->terms);
    const auto lists = dataset_folder(data.metadata_root, benchmark->name);
    for (const std::string split : split_names) {
      if (only_split.empty() || split == only_split) fetch_lists(*benchmark, split, lists);
    }
    for (const auto& archive : benchmark->archives) {
      if (!images || (!only_split.empty() && std::ranges::count(archive.splits, only_split) == 0)) continue;
      const auto inner = dataset_folder(data.data_root, benchmark->name) / archive.file;
      fetch_images(archive, fs::exists(inner) ? inner : data.data_root / archive.file);
    }
    if (!by_hand.empty())
      log::info("Unless those images are already unpacked or in shards:\n  {}", fmt::join(by_hand, "\n  "));
    if (failures.empty()) log::info("Next: wsol_data pack --dataset {}", benchmark->name);
  }
};

}  // namespace

void fetch_command(Invocation& call) {
  Fetcher fetcher;
  std::string architecture;
  std::string weights;
  call.flags.add("lists_from", &fetcher.lists_from,
                 "a checkout of the reference, or an address that serves COMMIT/metadata/...");
  call.flags.add("archives_from", &fetcher.archives_from, "the address of a mirror of the public archives");
  call.flags.add("images", &fetcher.images, "get the archives too; FALSE gets only the lists");
  call.flags.add("overwrite", &fetcher.overwrite, "replace lists that differ from the official ones");
  call.flags.add("architecture", &architecture, "get its pretrained weights").choices(architecture_names());
  call.flags.add("pretrained_path", &weights, "get the weights of this Hugging Face repository");
  if (!call.parse()) return;
  if (weights.empty()) weights = default_weights_repository(architecture);
  if (weights.empty() && call.data.dataset_name.empty())
    throw InputError("name what to fetch: --dataset, --architecture or --pretrained_path");
  call.world.on_root([&] {
    if (!call.data.dataset_name.empty()) fetcher.fetch_dataset(call.data, call.split);
    try {
      if (!weights.empty())
        log::info("The weights {} are in {}", weights, fmt::join(find_weight_files(weights).tensors, ", "));
    } catch (const InputError& error) {
      fetcher.failures.emplace_back(error.what());
    }
    if (!fetcher.failures.empty())
      throw InputError("not everything was fetched\n  {}", fmt::join(fetcher.failures, "\n  "));
  });
}

}  // namespace wsol
