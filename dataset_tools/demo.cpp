#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/shards/shapes.hpp"

namespace wsol {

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
