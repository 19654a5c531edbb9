#include <atomic>
#include <cmath>
#include <unordered_map>

#include "map_store.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/files.hpp"

namespace wsol {
namespace {

class StoredMaps : public MapSource {
 public:
  explicit StoredMaps(SourceOptions options) : options_(std::move(options)) {}

  void check(const Split& split, const Communicator& group) override {
    // Ranks share the look-ups, which are slow on a cluster's file system. A missing map leaves 0.
    std::vector<std::int64_t> name_digests(split.size());
    group.together([&] {
      open_store();
      for (std::int64_t image = group.rank(); image < split.size(); image += group.size()) {
        if (const auto name = find(split.id(image)))
          name_digests[image] = static_cast<std::int64_t>(checksum(*name) | 1U);
      }
    });
    group.all_reduce(name_digests);
    std::vector<std::string_view> missing;
    std::unordered_map<std::int64_t, std::string_view> owners;
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (name_digests[image] == 0) {
        missing.push_back(split.id(image));
      } else if (const auto [owner, is_new] = owners.emplace(name_digests[image], split.id(image)); !is_new) {
        throw InputError("the images {} and {} would share one map in {}; name each map with the image's whole id",
                         owner->second, split.id(image), options_.scoremap_root);
      }
    }
    if (missing.empty()) return;
    const auto named = std::span(missing).first(std::min<std::size_t>(missing.size(), 5));
    throw InputError("{} lacks the maps of {} of the {} images of {} {}: {}{}. The first was looked for as {} {}",
                     options_.scoremap_root, missing.size(), split.size(), split.dataset(), split.name(),
                     fmt::join(named, ", "), named.size() < missing.size() ? " and more" : "",
                     fmt::join(store_->names_for(missing.front()), " or "), store_->layout());
  }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    open_store();
    split_ = split;
    batches_ = std::move(batches);
    next_batch_ = 0;
    resized_ = 0;
    not_finite_ = 0;
  }

  MapBatch next() override {
    return {[this, split = *split_, first = batches_.at(next_batch_++).first](std::int64_t position, ScoreMap& map) {
      read(split.id(first + position), map);
    }};
  }

  Settings description() const override {
    Settings settings = {{"scoremap_root", fs::absolute(options_.scoremap_root).lexically_normal()}};
    if (!options_.normalize.empty()) settings["normalize"] = options_.normalize;
    return settings;
  }

  std::map<std::string, std::int64_t> remarks() const override {
    const auto* filter = options_.normalization() ? "cubically" : "bilinearly";
    return {{fmt::format("had another size and were resized {0} to {1}x{1}", filter, map_side), resized_},
            {"had a NaN or an infinity and were scored as zeros", not_finite_}};
  }

 private:
  void open_store() {
    const auto& root = options_.scoremap_root;
    if (store_) return;
    if (!fs::exists(root)) throw InputError("--scoremap_root {} does not exist", root);
    store_ = fs::is_regular_file(root) ? open_hdf5_maps(root) : open_map_folder(root);
  }

  std::optional<std::string> find(std::string_view id) const {
    for (auto& name : store_->names_for(id)) {
      if (store_->has(name)) return std::move(name);
    }
    return std::nullopt;
  }

  void read(std::string_view id, ScoreMap& map) {
    const auto name = find(id);
    if (!name) throw InputError("{} has no map of {}", options_.scoremap_root, id);
    thread_local RawMap raw;
    store_->read(*name, raw);
    const bool has_own_size = raw.height != map_side || raw.width != map_side;
    if (has_own_size) ++resized_;
    if (const auto normalization = options_.normalization()) {
      if (!normalize_map(raw.values, raw.height, raw.width, *normalization, map)) ++not_finite_;
    } else if (!are_scores(raw.values)) {
      refuse_values(*name, raw);
    } else if (has_own_size) {
      resize_map(raw.values, raw.height, raw.width, map);
    } else {
      map.swap(raw.values);
    }
  }

  [[noreturn]] void refuse_values(const std::string& name, const RawMap& raw) const {
    if (std::ranges::any_of(raw.values, [](double value) { return std::isnan(value); })) {
      throw InputError("{} has a NaN; mend the map, or pass --normalize minmax, which scores such a map as zeros",
                       store_->describe(name));
    }
    const auto [lowest, highest] = std::ranges::minmax(raw.values);
    throw InputError("{} has values from {} to {}; scores must be in [0, 1]. For raw maps pass --normalize minmax",
                     store_->describe(name), lowest, highest);
  }

  SourceOptions options_;
  std::unique_ptr<MapStore> store_;
  std::optional<Split> split_;
  std::vector<ImageRange> batches_;
  std::size_t next_batch_ = 0;
  std::atomic<std::int64_t> resized_ = 0;
  std::atomic<std::int64_t> not_finite_ = 0;
};

}  // namespace

std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options) {
  return std::make_unique<StoredMaps>(options);
}

}  // namespace wsol
