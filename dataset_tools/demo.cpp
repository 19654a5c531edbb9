#include <fnmatch.h>

#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/lists/lists.hpp"
#include "wsol/shards/shapes.hpp"

namespace wsol {
namespace {

/// Whether generate_shapes gives such an id: SPLIT/LABEL/NUMBER.EXTENSION.
bool is_generated_id(std::string_view id, const char* split) {
  return ::fnmatch(fmt::format("{}/[0-5]/[0-9][0-9][0-9][0-9][0-9]*.[jp][pn]g", split).c_str(), std::string(id).c_str(),
                   0) == 0;
}

/// An earlier demo may be replaced, but not a user's own dataset of the same name.
void refuse_other_dataset(const DataOptions& data, const std::string& name) {
  for (const char* split : split_names) {
    const auto folder = data.metadata_root / name / split;
    if (!has_lists(folder)) continue;
    for (DelimitedFile file(folder / "image_ids.txt", "id"); file.next();) {
      if (is_generated_id(file.field(0), split)) continue;
      throw InputError("{} lists {}, which is no image of the demo; choose another --metadata_root and --data_root",
                       folder, file.field(0));
    }
  }
}

}  // namespace

void demo_command(Invocation& call) {
  ShapesOptions shapes;
  call.flags.add("train_images", &shapes.train_images, "in each dataset").range(0);
  call.flags.add("val_images", &shapes.val_images, "in each dataset").range(0);
  call.flags.add("test_images", &shapes.test_images, "in each dataset").range(0);
  call.flags.add("classes", &shapes.classes, "each is a colour and a pattern").range(1, 6);
  call.flags.add("image_side", &shapes.image_side, "widths and heights vary around this").range(8, 4096);
  call.flags.add("seed", &shapes.seed, "the same seed gives the same images").range(0);
  if (!call.parse()) return;
  call.world.on_root([&] {
    for (const char* name : {"Shapes", "ShapesMasks"}) refuse_other_dataset(call.data, name);
    for (const auto truth : {TruthKind::boxes, TruthKind::masks}) {
      shapes.name = truth == TruthKind::boxes ? "Shapes" : "ShapesMasks";
      shapes.truth = truth;
      generate_shapes(call.data, shapes);
      log::info("Generated {}: {} train, {} val and {} test images in {}", shapes.name, shapes.train_images,
                shapes.val_images, shapes.test_images, call.data.data_root / shapes.name);
    }
  });
}

}  // namespace wsol
