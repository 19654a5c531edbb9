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
        const auto names = find_all(split, image);
        if (!names.empty()) digests[image] = static_cast<std::int64_t>(checksum(names.front()) | 1U);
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
      throw InputError("{}. The first was looked for as {} {}{}", lack_of(missing, split),
                       fmt::join(names_of_image(split, missing.front()), " or "), store_->layout(),
                       split.has_several_classes() ? ", and as a map <label>/<id> for each of its labels" : "");
    }
    record_ = read_record(split, group);
  }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    open_store();
    split_ = split;
    batches_ = std::move(batches);
    next_batch_ = 0;
    resized_ = 0;
    without_map_ = 0;
    is_unwritten_.assign(split.size(), 0);
  }

  MapBatch next() override {
    const auto first = batches_.at(next_batch_++).first;
    return {.read_map = [this, first](std::int64_t position, ScoreMap& map) { read(first, position, map); },
            .read_stored = [this, first](std::int64_t place, ClassMaps& maps) { read_image(first + place, maps); }};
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

  std::optional<MapOptions> stored_options() const override { return options_.map_options(); }

  std::map<std::string, std::int64_t> remarks() const override {
    auto remarks = options_.map_options().remarks(resized_);
    remarks["are not among the keys of their image's file, and count as blank"] = without_map_;
    return remarks;
  }

 private:
  void open_store() {
    if (!store_) store_ = open_map_store(options_.scoremap_root);
  }

  /// The maps' provenance as text. Collective.
  std::string read_record(const Split& split, const Communicator& group) const {
    std::string text;
    group.on_root([&] { text = format_provenance(store_->check_saved_for(split.by_class())); });
    return group.broadcast(text);
  }

  std::string lack_of(std::span<const std::string_view> ids, const Split& split) const {
    const auto named = ids.first(std::min<std::size_t>(ids.size(), 5));
    return fmt::format("{} lacks the maps of {} of the {} images of {} {}: {}{}", options_.scoremap_root, ids.size(),
                       split.size(), split.dataset(), split.name(), fmt::join(named, ", "),
                       named.size() < ids.size() ? " and more" : "");
  }

  /// The first that the store knows.
  std::optional<std::string> find(std::vector<std::string> names) const {
    for (auto& name : names) {
      if (store_->contains(name)) return std::move(name);
    }
    return std::nullopt;
  }

  /// The scripts that save dictionaries leave out the image's folders.
  std::vector<std::string> names_of_image(const Split& split, std::string_view id) const {
    auto names = store_->names_for(id);
    if (const auto file = fs::path(id).filename().string(); split.has_several_classes() && file != id) {
      std::ranges::move(store_->names_for(file), std::back_inserter(names));
    }
    return names;
  }

  /// The name of each label's map, or else the one of all the image's. None if any is missing.
  std::vector<std::string> find_all(const Split& split, std::int64_t image) const {
    std::vector<std::string> names;
    if (split.has_several_classes()) {
      const auto pairs = split.select({image}).by_class();
      for (std::int64_t pair = 0; pair == std::ssize(names) && pair < pairs.size(); ++pair) {
        if (auto name = find(store_->names_for(pairs.map_name(pair)))) names.push_back(*std::move(name));
      }
      if (std::ssize(names) == pairs.size()) return names;
    }
    const auto name = find(names_of_image(split, split.id(image)));
    return name ? std::vector{*name} : std::vector<std::string>();
  }

  /// Returns how messages refer to them.
  std::string read_image(std::int64_t image, ClassMaps& maps) {
    const auto names = find_all(*split_, image);
    if (names.empty()) throw InputError("{} has no map of {}", options_.scoremap_root, split_->id(image));
    const auto labels = split_->labels(image);
    auto origin = store_->describe(names.front());
    if (split_->has_several_classes() && names.size() == 1 && store_->read_classes(names.front(), maps)) {
      complete_dictionary(labels, origin, maps);
      return origin;
    }
    if (names.size() < labels.size()) {
      throw InputError("{} is one map, but {} has the classes {}; save a dictionary, or each map as <label>/<id>",
                       origin, split_->id(image), fmt::join(labels, ", "));
    }
    maps.resize(labels.size());
    for (std::size_t turn = 0; turn < maps.size(); ++turn) {
      maps[turn].label = labels[turn];
      maps[turn].significant_bits = RawMap().significant_bits;
      if (store_->read(names[turn], maps[turn])) continue;
      is_unwritten_[image] = 1;
      std::ranges::fill(maps[turn].values, 0);  // So that the pass goes on, and counts them all.
    }
    return origin;
  }

  /// A label that is not among the keys gets a blank map, which wins no pixel.
  void complete_dictionary(std::span<const std::int32_t> labels, const std::string& origin, ClassMaps& maps) {
    for (const auto& map : maps) {
      if (map.label < split_->class_count()) continue;
      throw InputError("{} has the key {}, but the labels of {} go from 0 to {}; keys do not count the background",
                       origin, map.label, split_->dataset(), split_->class_count() - 1);
    }
    for (const int label : labels) {
      if (std::ranges::count(maps, label, &ClassMap::label) > 0) continue;
      const auto like = maps.empty() ? RawMap{map_side, map_side}
                                     : RawMap{maps[0].height, maps[0].width, {}, maps[0].significant_bits};
      maps.push_back({like, label});
      maps.back().values.resize(like.pixels());
      ++without_map_;
    }
  }

  /// `position` counts from the first label of `image`.
  void read(std::int64_t image, std::int64_t position, ScoreMap& map) {
    while (position >= std::ssize(split_->labels(image))) position -= std::ssize(split_->labels(image++));
    thread_local ClassMaps maps;
    const auto origin = read_image(image, maps);
    auto& raw = *std::ranges::find(maps, split_->labels(image)[position], &ClassMap::label);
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
  std::atomic<std::int64_t> without_map_ = 0;
  std::vector<std::int64_t> is_unwritten_;  ///< By image.
  std::string record_;
};

}  // namespace

std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options) {
  return std::make_unique<StoredMaps>(options);
}

}  // namespace wsol
