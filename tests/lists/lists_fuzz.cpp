#include <fstream>
#include <stdexcept>

#include "fuzz/driver.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol {
namespace {

constexpr int sample_classes = 4;

void check(const SplitLists& lists) {
  for (std::int64_t image = 0; image < lists.size(); ++image) {
    bool is_sound =
        is_contained(lists.ids[image]) && lists.labels.at(image) >= 0 && lists.labels[image] < sample_classes;
    const auto [first, end] = lists.truth_of(image);
    for (auto item = first; item < end && lists.truth_kind == TruthKind::boxes; ++item) {
      const auto& box = lists.boxes.at(item);
      is_sound = is_sound && box.x0 <= box.x1 && box.y0 <= box.y1 && lists.sizes.at(image).width > 0;
    }
    for (auto item = first + 1; item < end && lists.truth_kind == TruthKind::masks; ++item) {
      is_sound = is_sound && is_contained(lists.mask_paths[item]);
    }
    if (!is_sound || first == end) throw std::logic_error("faulty lists were accepted");
  }
}

/// The input is the five lists, each ended by a bar.
void read_joined_lists(const fs::path& file) {
  const auto folder = file.parent_path() / "test";
  fs::create_directories(folder);
  std::ifstream input(file, std::ios::binary);
  for (const std::string name : {"image_ids", "class_labels", "image_sizes", "localization", "image_ids_proxy"}) {
    std::string text;
    std::getline(input, text, '|');
    fs::remove(folder / (name + ".txt"));
    std::ofstream(folder / (name + ".txt"), std::ios::binary) << text;
  }
  check(read_lists(folder, sample_classes, true));
  count_listed_classes(file.parent_path());
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  wsol::log::set_quiet(true);
  return wsol::fuzz::run(
      argc, argv,
      {.samples = {"a\nb/c|a,0\nb/c,3|a,50,30\nb/c,9,9|a,1,2,30,20.0\nb/c,0,0,9,9\na,5,5,6,6|a|",
                   "id\r\n\"a,b\"\r\nc|id,label\r\n\"a,b\", 1\r\nc,2||\"a,b\",m,i\nc,n,\nc,o,j|c|"},
       .words = {",", ";", "\t", "\"", "\n", "\r", " ", "..", "/", "../", ".5", "e9", "-", "id", "\xEF\xBB\xBF"},
       .read = wsol::read_joined_lists,
       .rounds = 10000});
}
