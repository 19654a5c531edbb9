#include "stored_maps.hpp"

#include <atomic>
#include <unordered_map>

#include "wsol/core/checksum.hpp"
#include "wsol/maps/map_store.hpp"

namespace wsol {
namespace {

class StoredMaps : public MapSource {
 public:
  explicit StoredMaps(SourceOptions options) : options_(std::move(options)) {}

  void check(const Split& split, const Communicator& group) override {
    // Ranks share the look-ups, which are slow on a cluster's file system. Each image that has a map gets the odd
    // digest of its name.
    std::vector<std::int64_t> digests(split.size());
    group.together([&] {
      open_store();
      for (std::int64_t image = group.rank(); image < split.size(); image += group.size()) {
        if (const auto name = find(split.id(image))) digests[image] = static_cast<std::int64_t>(checksum(*name) | 1U);
      }
    });
    group.all_reduce(digests);
    std::vector<std::string_view> missing;
    std::unordered_map<std::int64_t, std::string_view> owners;
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (digests[image] == 0) {
        missing.push_back(split.id(image));
      } else if (const auto [owner, is_new] = owners.emplace(digests[image], split.id(image)); !is_new) {
        throw InputError("the images {} and {} would share one map in {}; name each map with the image's whole id",
                         owner->second, split.id(image), options_.scoremap_root);
      }
    }
    if (!missing.empty()) {
      throw InputError("{}. The first was looked for as {} {}", lack_of(missing, split),
                       fmt::join(store_->names_for(missing.front()), " or "), store_->layout());
    }
    record_ = read_record(split, group);
  }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    open_store();
    split_ = split;
    batches_ = std::move(batches);
    next_batch_ = 0;
    resized_ = 0;
    is_unwritten_.assign(split.size(), 0);
  }

  MapBatch next() override {
    return {[this, first = batches_.at(next_batch_++).first](std::int64_t position, ScoreMap& map) {
      read(first + position, map);
    }};
  }

  void finish(const Communicator& group) override {
    group.all_reduce(is_unwritten_);
    std::vector<std::string_view> missing;
    for (std::int64_t image = 0; image < split_->size(); ++image) {
      if (is_unwritten_[image] > 0) missing.push_back(split_->id(image));
    }
    if (!missing.empty()) {
      throw InputError(
          "{}. {} missing although listed: blank, as HDF5 gives what was never written when a job is killed or a "
          "virtual "
          "dataset lacks a file. Make the maps again, or if they are meant to be blank, set the file's attribute "
          "'complete'",
          lack_of(missing, *split_), missing.size() == 1 ? "1 map is" : fmt::format("{} maps are", missing.size()));
    }
    if (read_record(*split_, group) != record_) {
      throw InputError("another job replaced the maps in {} while they were scored", options_.scoremap_root);
    }
  }

  Provenance provenance() const override {
    return record_.empty() ? Provenance() : parse_provenance(record_, "the maps");
  }

  Settings description() const override {
    return overlay({{"scoremap_root", fs::absolute(options_.scoremap_root).lexically_normal()}},
                   options_.map_options().description());
  }

  std::map<std::string, std::int64_t> remarks() const override { return options_.map_options().remarks(resized_); }

 private:
  void open_store() {
    if (!store_) store_ = open_map_store(options_.scoremap_root);
  }

  /// The maps' provenance as text. Collective.
  std::string read_record(const Split& split, const Communicator& group) const {
    std::string text;
    group.on_root([&] { text = format_provenance(store_->check_saved_for(split)); });
    return group.broadcast(text);
  }

  std::string lack_of(std::span<const std::string_view> ids, const Split& split) const {
    const auto named = ids.first(std::min<std::size_t>(ids.size(), 5));
    return fmt::format("{} lacks the maps of {} of the {} images of {} {}: {}{}", options_.scoremap_root, ids.size(),
                       split.size(), split.dataset(), split.name(), fmt::join(named, ", "),
                       named.size() < ids.size() ? " and more" : "");
  }

  /// The first name that the store knows.
  std::optional<std::string> find(std::string_view id) const {
    for (auto& name : store_->names_for(id)) {
      if (store_->contains(name)) return std::move(name);
    }
    return std::nullopt;
  }

  void read(std::int64_t image, ScoreMap& map) {
    const auto name = find(split_->id(image));
    if (!name) throw InputError("{} has no map of {}", options_.scoremap_root, split_->id(image));
    thread_local RawMap raw;
    if (!store_->read(*name, raw)) {
      is_unwritten_[image] = 1;
      std::ranges::fill(raw.values, 0);  // So that the pass goes on, and counts them all.
    }
    const auto origin = store_->describe(*name);
    const auto scores = prepare_map(raw.values, raw.height, raw.width, options_.map_options(), origin, map);
    if (scores.data() == raw.values.data()) {
      require_scores(scores, origin);
      map.swap(raw.values);
    }
    if (raw.height != map_side || raw.width != map_side) ++resized_;
  }

  SourceOptions options_;
  std::unique_ptr<MapStore> store_;
  std::optional<Split> split_;
  std::vector<ImageRange> batches_;
  std::size_t next_batch_ = 0;
  std::atomic<std::int64_t> resized_ = 0;
  std::vector<std::int64_t> is_unwritten_;  ///< By image.
  std::string record_;
};

}  // namespace

std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options) {
  return std::make_unique<StoredMaps>(options);
}

}  // namespace wsol
