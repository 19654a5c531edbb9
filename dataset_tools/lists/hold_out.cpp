#include "hold_out.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "copies.hpp"
#include "wsol/core/random.hpp"

namespace wsol::listing {
namespace {

/// The copies of one photograph, which move together.
struct Copies {
  std::vector<Photo*> photos;
  std::string earlier_split;
};

bool has_region(const Photo& photo) { return photo.has_truth && (!photo.boxes.empty() || !photo.masks.empty()); }

/// A photo that is left out has no split.
class Divider {
 public:
  Divider(Photos& photos, bool needs_truth, const History& history, Omissions& omissions)
      : photos_(photos), originals_(find_originals(photos)), needs_truth_(needs_truth), omissions_(omissions) {
    copies_.resize(photos.size());
    for (auto& photo : photos) {
      auto& copies = copies_of(photo);
      copies.photos.push_back(&photo);
      copies.earlier_split = more_exposed(copies.earlier_split, history.split_of(photo));
      ++counts_[{photo.class_name, photo.split}];
      move(photo, photo.split.empty() ? "train" : photo.split);
      classes_[photo.class_name].push_back(&photo);
    }
    for (auto& copies : copies_) keep_in_one_split(copies);
  }

  bool has(const std::string& split) const {
    return std::ranges::any_of(photos_, [&](const Photo& photo) { return photo.split == split; });
  }

  /// Puts back the images that `split` had.
  void restore(const std::string& split) {
    for (auto& photo : photos_) {
      const bool is_free = photo.split == "train" || (photo.split == "test" && split == "val");
      if (is_free && copies_of(photo).earlier_split == split) move(photo, split);
    }
  }

  /// Makes up each class's share of `split` from `origin`: first with images that it had, then with new ones, and with
  /// `takes_any` then with those that were in another.
  void draw(const std::string& split, const std::string& origin, double share, std::int64_t seed, bool takes_any) {
    for (auto& [name, members] : classes_) {
      // The order is over all that could be drawn, so that val goes on where test stopped.
      std::vector<Photo*> pool;
      std::ranges::copy_if(members, std::back_inserter(pool), [&](const Photo* photo) {
        return photo->split == origin || (drawn_.contains(photo->split) && drawn_.at(photo->split) == origin);
      });
      std::vector<Photo*> order;
      for (const auto place : RandomStream(seed, "hold out " + name).permutation(std::ssize(pool))) {
        order.push_back(pool[place]);
      }
      std::ranges::reverse(order);
      const auto whole_order = order;
      const auto precedence = [&](const Photo* photo) {
        const auto& earlier = copies_of(*photo).earlier_split;
        return earlier == split ? 0 : earlier.empty() ? 1 : 2;
      };
      std::erase_if(order, [&](const Photo* photo) {
        return photo->split != origin || (needs_truth_ && !photo->has_truth) || (!takes_any && precedence(photo) == 2);
      });
      std::ranges::stable_sort(order, {}, precedence);
      // Images that are all background cannot be scored alone.
      if (const auto first = std::ranges::find_if(order, [](const Photo* photo) { return has_region(*photo); });
          first != order.end() && counts_[{name, split}] == 0) {
        std::rotate(order.begin(), first, std::next(first));
      }
      constexpr double rounding_error = 1e-9;
      const auto wanted = std::lround(std::ceil((share * static_cast<double>(pool.size())) - rounding_error));
      for (auto* photo : order) {
        if (counts_[{name, split}] >= wanted) break;
        if (photo->split == origin) move_copies(copies_of(*photo), origin, split);
      }
      for (std::size_t place = 0; place < whole_order.size(); ++place) {
        if (whole_order[place]->split == split) whole_order[place]->place = static_cast<std::int64_t>(place);
      }
    }
  }

  void note_as_drawn(const std::string& split, const std::string& origin) { drawn_[split] = origin; }

  std::int64_t count_kept() {
    return std::ranges::count_if(photos_, [&](const Photo& photo) {
      return !photo.split.empty() && photo.split == copies_of(photo).earlier_split;
    });
  }

 private:
  Copies& copies_of(const Photo& photo) { return copies_[originals_[&photo - photos_.data()]]; }

  void move(Photo& photo, std::string split) {
    --counts_[{photo.class_name, photo.split}];
    if (needs_truth_ && !photo.has_truth && (split == "val" || split == "test")) {
      omissions_.add(fmt::format("{} images with no truth", split),
                     fmt::format("{}, which has {}", photo.id,
                                 photo.has_predicted_boxes() ? "only a prediction" : "no box or mask of its class"));
      split.clear();
    }
    ++counts_[{photo.class_name, split}];
    photo.split = std::move(split);
  }

  /// Unless that would leave a class with no image in `origin`.
  void move_copies(Copies& copies, const std::string& origin, const std::string& split) {
    if (!tried_.emplace(&copies, split).second) return;
    std::map<std::string, std::int64_t> leaving;
    for (const auto* photo : copies.photos) {
      if (photo->split == origin && ++leaving[photo->class_name] >= counts_[{photo->class_name, origin}]) return;
    }
    for (auto* photo : copies.photos) {
      if (photo->split == origin) move(*photo, split);
    }
  }

  /// Of copies that the dataset gives in several splits, those stay that were listed before, or else those that are
  /// scored, so that test remains as it was published.
  void keep_in_one_split(const Copies& copies) {
    const Photo* kept = nullptr;
    for (const auto* photo : copies.photos) {
      if (photo->split.empty() || (kept != nullptr && kept->split == copies.earlier_split)) continue;
      if (kept == nullptr || photo->split == copies.earlier_split ||
          more_exposed(photo->split, kept->split) != photo->split) {
        kept = photo;
      }
    }
    for (auto* photo : copies.photos) {
      if (photo->split.empty() || photo->split == kept->split) continue;
      omissions_.add("copies of an image of another split", fmt::format("{}, a copy of {}", photo->id, kept->id));
      move(*photo, "");
    }
  }

  Photos& photos_;
  std::vector<std::size_t> originals_;
  bool needs_truth_;
  Omissions& omissions_;
  std::vector<Copies> copies_;  ///< At the place of their original.
  std::map<std::string, std::vector<Photo*>> classes_;
  std::map<std::pair<std::string, std::string>, std::int64_t> counts_;  ///< By class and split.
  std::map<std::string, std::string> drawn_;                            ///< The origin of each split that is drawn.
  std::set<std::pair<const Copies*, std::string>> tried_;
};

}  // namespace

HeldOut hold_out(Photos& photos, const Shares& given, bool needs_truth, History& history, Omissions& omissions) {
  const auto earlier = history.shares();
  if (given.seed && earlier.seed && given.seed != earlier.seed) history.forget_images();
  const Shares shares{given.val.value_or(earlier.val.value_or(default_val_share)),
                      given.test.value_or(earlier.test.value_or(default_test_share)),
                      given.seed.value_or(earlier.seed.value_or(0))};
  Divider divider(photos, needs_truth, history, omissions);

  // Where train shows no objects, as in a set of defects, a val that is drawn from it could not be scored.
  const auto in_train = [&](const auto& property) {
    return std::ranges::any_of(photos, [&](const Photo& photo) { return photo.split == "train" && property(photo); });
  };
  const bool takes_val_from_test = needs_truth && divider.has("test") && !in_train(has_region) &&
                                   (given.val || in_train(std::mem_fn(&Photo::has_truth)));

  struct Draw {
    std::string split;
    std::string origin;
    double share;
    bool is_given;
    bool is_changed;
  };
  std::vector<Draw> draws{
      {"test", "train", *shares.test, given.test.has_value(), earlier.test && shares.test != earlier.test},
      {"val", takes_val_from_test ? "test" : "train", *shares.val, given.val.has_value(),
       earlier.val && shares.val != earlier.val}};
  std::erase_if(draws, [&](const Draw& draw) { return divider.has(draw.split) || draw.share == 0; });
  for (const auto& draw : draws) {
    divider.note_as_drawn(draw.split, draw.origin);
    if (!draw.is_changed) divider.restore(draw.split);
  }
  // The first boxes of lists that had none are often few, and val needs them most: it gives a threshold and a score to
  // a model that is already trained, for which test could take no image of train.
  const bool gains_truth = needs_truth && earlier.val && !history.had_truth() && !takes_val_from_test;
  if (gains_truth) std::ranges::reverse(draws);
  HeldOut held_out;
  for (const auto& draw : draws) {
    const bool is_first = !divider.has(draw.split) && (draw.is_given || !history.had_truth());
    divider.draw(draw.split, draw.origin, draw.share, std::llround(*shares.seed),
                 draw.is_changed || is_first || (gains_truth && draw.split == "val"));
    if (divider.has(draw.split)) held_out.origins[draw.split] = draw.origin;
  }
  held_out.kept = divider.count_kept();
  std::erase_if(photos, [](const Photo& photo) { return photo.split.empty(); });
  history.remember(photos, shares);
  return held_out;
}

}  // namespace wsol::listing
