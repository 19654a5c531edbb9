#include "columns.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "../names.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

struct KnownNames {
  const char* role;
  const char* names;  ///< In lower case and without marks. Earlier ones are preferred.
};

/// A role takes its column before those below it, so x1 is the left side only in a table that has no x0.
constexpr auto known_columns = std::to_array<KnownNames>({
    {"image",
     "filename file filepath imagepath imagefile imagefilename imagename imageindex imgpath imgname imgfile path image "
     "images img imageid imgid name id"},
    {"class",
     "classname labelname categoryname class label category classes labels categories findinglabel findinglabels "
     "species breed classid labelid categoryid classindex classidx cls target"},
    {"split", "split subset partition"},
    {"is_train", "istrain istraining istrainingimage istrainingimg"},
    {"is_val", "isval isvalid isvalidation"},
    {"is_test", "istest istesting"},
    {"x0", "xmin minx x0 left xtl roix1 bboxx1 bboxx boxx x x1"},
    {"y0", "ymin miny y0 top ytl roiy1 bboxy1 bboxy boxy y y1"},
    {"x1", "xmax maxx x2 right xbr roix2 bboxx2 x1"},
    {"y1", "ymax maxy y2 bottom ybr roiy2 bboxy2 y1"},
    {"centre_x", "xcenter centerx xcentre centrex cx xc"},
    {"centre_y", "ycenter centery ycentre centrey cy yc"},
    {"box", "bbox bboxes box boxes boundingbox"},
    {"objects", "predictionstring"},
    {"width", "w bboxw bboxwidth boxw boxwidth width"},
    {"height", "h bboxh bboxheight boxh boxheight height"},
    {"image_width", "imagewidth imgwidth width"},
    {"image_height", "imageheight imgheight height"},
    {"score", "score confidence conf"},
    {"ignore", "iscrowd isgroupof difficult ignore"},
    {"angle", "angle rotation theta"},
    {"fold", "fold kfold holdout isholdout heldout set usage phase val valid validation test"},
});

struct KnownTable {
  const char* pattern;  ///< Of its path, in lower case.
  const char* roles;    ///< Of its columns, in order.
};

/// Tables of public datasets that have no header.
constexpr auto known_tables = std::to_array<KnownTable>({
    {"*/imagesets/*", "image other"},                      // VOC, ImageNet
    {"*/image_class_labels.txt", "image class"},           // CUB, NABirds
    {"*/train_test_split.txt", "image is_train"},          //
    {"*/bounding_boxes.txt", "image x0 y0 width height"},  //
    {"*/images_box.txt", "image x0 y0 x1 y1"},             // FGVC-Aircraft
    {"*/images_family_*", "image coarse_class"},           //
    {"*/images_manufacturer_*", "image coarse_class"},     //
    {"*/val_annotations.txt", "image class x0 y0 x1 y1"},  // Tiny ImageNet
    {"*/n[0-9]*_boxes.txt", "image x0 y0 x1 y1"},          //
    {"*/list_eval_partition.*", "image split_number"},     // CelebA
    {"*/is_train*", "image is_train"},
    {"*/is_val*", "image is_val"},
    {"*/is_test*", "image is_test"},
});

constexpr std::size_t most_title_rows = 20;

std::string bare_name(std::string_view name) {
  auto bare = lowercase(name);
  std::erase_if(bare, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
  return bare;
}

const std::vector<std::string>& names_of_role(std::string_view role) {
  static const auto names = [] {
    std::map<std::string, std::vector<std::string>, std::less<>> all;
    for (const auto& known : known_columns) all[known.role] = split_words(known.names);
    return all;
  }();
  return names.find(role)->second;
}

bool is_name_of(std::string_view role, std::string_view name) {
  return std::ranges::count(names_of_role(role), bare_name(name)) > 0;
}

bool is_known_name(const std::string& name) {
  return std::ranges::any_of(known_columns, [&](const KnownNames& known) { return is_name_of(known.role, name); });
}

class ColumnFinder {
 public:
  ColumnFinder(const Grid& head, const std::string& context, const ChosenColumns& chosen,
               const std::function<bool(const std::string&)>& names_image)
      : head_(head), context_(context), chosen_(chosen), names_image_(names_image) {}

  std::optional<Columns> find() && {
    find_header();
    for (const auto& cells : rows()) width_ = std::max(width_, cells.size());
    if (rows().empty()) return std::nullopt;
    const bool is_known = columns_.header.empty() && take_known_table();
    if (!is_known) take_chosen();
    if (!columns_.has("image") && !take_image()) return std::nullopt;
    if (!columns_.header.empty()) take_named();
    for (std::size_t column = 0; column < width_ && !columns_.has("split") && !is_refused("split"); ++column) {
      const bool is_fold = columns_.has("fold") && columns_.of_role.at("fold") == column;
      if ((is_free(column) || is_fold) && holds_splits(column)) columns_.of_role["split"] = column;
    }
    if (columns_.header.empty() && !is_known && !columns_.are_chosen && columns_.of_role.at("image") == 0)
      take_evident();
    for (std::size_t column = 0; column < width_; ++column)
      columns_.has_others = columns_.has_others || is_free(column);
    return std::move(columns_);
  }

 private:
  std::span<const Cells> rows() const { return std::span(head_).subspan(columns_.first_row); }
  std::string_view title() const { return without_extension(file_name_of(context_)); }
  bool is_refused(const std::string& role) const { return chosen_.contains(role) && chosen_.at(role).empty(); }
  bool is_free(std::size_t column) const {
    return std::ranges::none_of(columns_.of_role, [&](const auto& role) { return role.second == column; });
  }

  /// Of the rows that name an image, which leaves out titles and totals.
  bool all_cells(std::size_t column, const auto& test) const {
    bool has_any = false;
    for (const auto& cells : rows()) {
      if (cell_at(cells, column).empty() || !names_image_(columns_.cell(cells, "image"))) continue;
      if (!test(cell_at(cells, column))) return false;
      has_any = true;
    }
    return has_any;
  }
  bool holds_numbers(std::size_t column) const {
    return all_cells(column, [](const std::string& cell) { return parse_number(cell).has_value(); });
  }
  /// Whether it names nothing but splits, or at least two of them. A class may be called "train".
  bool holds_splits(std::size_t column) const {
    std::set<std::string> named;
    all_cells(column, [&](const std::string& cell) {
      named.insert(cell.find_first_of("0123456789./") == std::string::npos ? split_of_name(cell) : "");
      return true;
    });
    const bool has_others = named.erase("") > 0;
    return named.size() >= (has_others ? 2 : 1);
  }

  /// The row above the images that has the most known or chosen names.
  void find_header() {
    const auto is_column_name = [&](const std::string& cell) {
      const auto is_chosen = [&](const auto& role) {
        return !parse_number(cell) && !cell.empty() && role.second == cell;
      };
      return is_known_name(cell) || std::ranges::any_of(chosen_, is_chosen);
    };
    std::int64_t most = 0;
    for (std::size_t row = 0; row < std::min(head_.size(), most_title_rows); ++row) {
      const auto& cells = head_[row];
      const auto is_image = [&](const std::string& cell) {
        return has_image_extension(cell) || (!is_column_name(cell) && names_image_(cell));
      };
      const auto known = std::ranges::count_if(cells, is_column_name);
      if (known < 2 && std::ranges::any_of(cells, is_image)) break;
      if (known <= most || std::ranges::any_of(cells, has_image_extension)) continue;
      most = known;
      columns_.header = cells;
      columns_.first_row = row + 1;
    }
  }

  bool take_known_table() {
    for (const auto& [pattern, listed] : known_tables) {
      const auto roles = split_words(listed);
      // A last column of names may have spaces.
      const bool fits = width_ == roles.size() || (width_ > roles.size() && roles.back().ends_with("class"));
      if (!fits || ::fnmatch(pattern, lowercase('/' + context_).c_str(), 0) != 0) continue;
      for (std::size_t column = 0; column < roles.size(); ++column) columns_.of_role[roles[column]] = column;
      return true;
    }
    return false;
  }

  /// Takes none unless the table has all.
  void take_chosen() {
    const auto& header = columns_.header;
    decltype(columns_.of_role) found;
    for (const auto& [role, name] : chosen_) {
      if (name.empty()) continue;
      auto column = static_cast<std::size_t>(std::ranges::find(header, name) - header.begin());
      if (column == header.size()) column = std::ranges::find(header, bare_name(name), bare_name) - header.begin();
      if (column == header.size()) {
        const auto number = parse_number(name);
        if (!number || *number < 1 || *number > static_cast<double>(width_)) return;
        column = static_cast<std::size_t>(*number) - 1;
      }
      found[role] = column;
    }
    columns_.are_chosen = !found.empty();
    columns_.of_role = found;
  }

  /// The column that names the most images. A file's name counts for more than a number that is an image's too.
  bool take_image() {
    const auto& header = columns_.header;
    std::optional<std::size_t> best;
    std::pair<bool, std::size_t> best_evidence;
    for (std::size_t column = 0; column < width_; ++column) {
      std::set<std::string> named;
      std::size_t hits = 0;
      bool has_files = false;
      for (const auto& cells : rows()) {
        const auto& cell = cell_at(cells, column);
        if (!is_free(column) || !names_image_(cell)) continue;
        ++hits;
        named.insert(cell);
        has_files = has_files || !parse_number(cell);
      }
      const bool is_declared = header.empty() ? column == 0 && !split_in_name(title()).empty()
                                              : is_name_of("image", cell_at(header, column));
      const bool is_other = !header.empty() && !is_declared && is_known_name(cell_at(header, column));
      // Numbers in another column are taken for names only at the left of a table that has no header.
      const bool is_evident = has_files || (header.empty() && column == 0 && 2 * hits > rows().size());
      if (is_other || !(is_evident || (is_declared && (hits > 0 || header.empty() || !split_in_name(title()).empty()))))
        continue;
      if (const std::pair evidence{has_files, named.size()}; !best || evidence > best_evidence) {
        best = column;
        best_evidence = evidence;
      }
    }
    if (best) columns_.of_role["image"] = *best;
    return best.has_value();
  }

  void take_named() {
    Cells names;
    std::ranges::transform(columns_.header, std::back_inserter(names), bare_name);
    for (const auto& known : known_columns) {
      const std::string role = known.role;
      // Beside a whole box, these are the image's.
      const bool has_box = columns_.has("x1") || columns_.has("box") || columns_.has("objects");
      const bool has_corner = columns_.has("x0") || columns_.has("centre_x");
      if ((role == "width" || role == "height") && (has_box || !has_corner)) continue;
      if ((role == "x1" || role == "y1") && columns_.has("width")) continue;
      if (columns_.has(role) || is_refused(role)) continue;
      for (const auto& name : names_of_role(role)) {
        const auto column = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
        if (column == names.size() || !is_free(column)) continue;
        if (!columns_.of_role.emplace(role, column).second && role == "class") columns_.other_classes.push_back(column);
      }
    }
  }

  /// What a table without a header plainly holds after the image: four numbers, perhaps with a class's name before or
  /// after them; or in a file that is named for a split or for classes, a class.
  void take_evident() {
    const auto is_box_at = [&](std::size_t first) {
      return holds_numbers(first) && holds_numbers(first + 1) && holds_numbers(first + 2) && holds_numbers(first + 3);
    };
    if (width_ == 5 || width_ == 6) {
      const std::size_t first = is_box_at(1) ? 1 : 2;
      const std::size_t other = first == 1 ? 5 : 1;
      if (!is_box_at(first) || (width_ == 6 && holds_numbers(other))) return;
      columns_.of_role["four_numbers"] = first;
      if (width_ == 6 && is_free(other)) columns_.of_role["class"] = other;
      return;
    }
    const auto words = words_of_name(title());
    const auto says_classes = [](const std::string& word) {
      return word.starts_with("label") || word.starts_with("class");
    };
    const auto is_class = [](const std::string& cell) {
      static const std::set<std::string> endings{".json", ".mat", ".npy", ".txt", ".xml"};
      return !has_image_extension(cell) && !endings.contains(extension_of(cell)) && cell != "-1" &&
             split_words(cell, ",").size() < 4;
    };
    if (split_in_name(title()).empty() && std::ranges::none_of(words, says_classes)) return;
    const bool is_last = width_ == 2 || (width_ <= 4 && !holds_numbers(1)) || (width_ == 3 && !is_free(2));
    if (is_last && is_free(1) && all_cells(1, is_class)) columns_.of_role["class"] = 1;
  }

  const Grid& head_;
  const std::string& context_;
  const ChosenColumns& chosen_;
  const std::function<bool(const std::string&)>& names_image_;
  Columns columns_;
  std::size_t width_ = 0;
};

}  // namespace

ChosenColumns parse_columns_flag(const std::vector<std::string>& items) {
  ChosenColumns chosen;
  std::vector<std::string> roles;
  roles.reserve(known_columns.size());
  for (const auto& known : known_columns) roles.emplace_back(known.role);
  for (const auto& item : items) {
    const auto equals = item.find('=');
    const std::string role(trim(item.substr(0, equals)));
    if (equals == std::string::npos || std::ranges::count(roles, role) == 0 ||
        !chosen.emplace(role, trim(item.substr(equals + 1))).second) {
      throw InputError("--columns has '{}'; expected ROLE=NAME, once each for any of {}", item, fmt::join(roles, ", "));
    }
  }
  return chosen;
}

const std::string& Columns::cell(const Cells& cells, std::string_view role) const {
  const auto column = of_role.find(role);
  return cell_at(cells, column == of_role.end() ? cells.size() : column->second);
}

bool is_box_column(std::string_view name) { return is_name_of("box", name); }

std::optional<Columns> find_columns(const Grid& head, const std::string& context, const ChosenColumns& chosen,
                                    const std::function<bool(const std::string&)>& names_image) {
  return ColumnFinder(head, context, chosen, names_image).find();
}

}  // namespace wsol::listing
