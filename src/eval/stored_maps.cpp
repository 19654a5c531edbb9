#include <atomic>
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
    // Ranks share the look-ups, which are slow on a cluster's file system. Each image gets the odd digest of its map's
    // name, or one of these.
    constexpr std::int64_t absent = 0;
    constexpr std::int64_t unwritten = 2;
    std::vector<std::int64_t> findings(split.size());
    group.together([&] {
      open_store();
      for (std::int64_t image = group.rank(); image < split.size(); image += group.size()) {
        const auto [name, presence] = find(split.id(image));
        if (presence == Presence::present) findings[image] = static_cast<std::int64_t>(checksum(name) | 1U);
        if (presence == Presence::unwritten) findings[image] = unwritten;
      }
    });
    group.all_reduce(findings);
    std::map<std::int64_t, std::vector<std::string_view>> missing;
    std::unordered_map<std::int64_t, std::string_view> owners;
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (findings[image] == absent || findings[image] == unwritten) {
        missing[findings[image]].push_back(split.id(image));
      } else if (const auto [owner, is_new] = owners.emplace(findings[image], split.id(image)); !is_new) {
        throw InputError("the images {} and {} would share one map in {}; name each map with the image's whole id",
                         owner->second, split.id(image), options_.scoremap_root);
      }
    }
    if (const auto& ids = missing[absent]; !ids.empty()) {
      throw InputError("{}. The first was looked for as {} {}", lack_of(ids, split),
                       fmt::join(store_->names_for(ids.front()), " or "), store_->layout());
    }
    if (const auto& ids = missing[unwritten]; !ids.empty()) {
      throw InputError(
          "{}. {} missing although listed: never written, as when a job is killed, or in a file that a virtual dataset "
          "cannot find. Make the maps again",
          lack_of(ids, split), ids.size() == 1 ? "1 map is" : fmt::format("{} maps are", ids.size()));
    }
    group.on_root([&] { store_->check_saved_for(split); });
  }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    open_store();
    split_ = split;
    batches_ = std::move(batches);
    next_batch_ = 0;
    resized_ = 0;
    not_finite_ = 0;
    doubtful_ = 0;
  }

  MapBatch next() override {
    return {[this, split = *split_, first = batches_.at(next_batch_++).first](std::int64_t position, ScoreMap& map) {
      read(split.id(first + position), map);
    }};
  }

  Settings description() const override {
    return overlay({{"scoremap_root", fs::absolute(options_.scoremap_root).lexically_normal()}},
                   options_.map_options().description());
  }

  std::map<std::string, std::int64_t> remarks() const override {
    auto all = options_.map_options().remarks(resized_, not_finite_);
    all["are all 0, as maps that were never written would be; check that the job that wrote them finished"] = doubtful_;
    return all;
  }

 private:
  void open_store() {
    const auto& root = options_.scoremap_root;
    if (store_) return;
    if (!fs::exists(root)) throw InputError("--scoremap_root {} does not exist", root);
    store_ = fs::is_regular_file(root) ? open_hdf5_maps(root) : open_map_folder(root);
  }

  std::string lack_of(std::span<const std::string_view> ids, const Split& split) const {
    const auto named = ids.first(std::min<std::size_t>(ids.size(), 5));
    return fmt::format("{} lacks the maps of {} of the {} images of {} {}: {}{}", options_.scoremap_root, ids.size(),
                       split.size(), split.dataset(), split.name(), fmt::join(named, ", "),
                       named.size() < ids.size() ? " and more" : "");
  }

  /// The first name that the store knows.
  std::pair<std::string, Presence> find(std::string_view id) const {
    for (auto& name : store_->names_for(id)) {
      if (const auto presence = store_->presence(name); presence != Presence::absent)
        return {std::move(name), presence};
    }
    return {"", Presence::absent};
  }

  void read(std::string_view id, ScoreMap& map) {
    const auto [name, presence] = find(id);
    if (presence != Presence::present) throw InputError("{} has no map of {}", options_.scoremap_root, id);
    thread_local RawMap raw;
    raw.may_be_unwritten = false;
    store_->read(name, raw);
    if (raw.may_be_unwritten) ++doubtful_;
    const auto origin = store_->describe(name);
    MapChanges changes;
    const auto scores = prepare_map(raw.values, raw.height, raw.width, options_.map_options(), origin, map, changes);
    if (scores.data() == raw.values.data()) {
      require_scores(scores, origin);
      map.swap(raw.values);
    }
    if (changes.was_resized) ++resized_;
    if (changes.was_not_finite) ++not_finite_;
  }

  SourceOptions options_;
  std::unique_ptr<MapStore> store_;
  std::optional<Split> split_;
  std::vector<ImageRange> batches_;
  std::size_t next_batch_ = 0;
  std::atomic<std::int64_t> resized_ = 0;
  std::atomic<std::int64_t> not_finite_ = 0;
  std::atomic<std::int64_t> doubtful_ = 0;
};

}  // namespace

std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options) {
  return std::make_unique<StoredMaps>(options);
}

}  // namespace wsol
