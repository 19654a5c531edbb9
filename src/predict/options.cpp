#include "wsol/core/flags.hpp"
#include "wsol/models/architectures.hpp"
#include "wsol/predict/predict.hpp"

namespace wsol {

void PredictOptions::add_flags(Flags& flags) {
  flags.section("Prediction");
  flags.add("checkpoint", &checkpoint, "a checkpoint, or a run folder for the one that it tests")
      .default_text("none: the probe is fitted to the images");
  flags.add("images", &images, "a folder of images, searched with its subfolders");
  flags.add("threshold", &threshold, "of the score map")
      .range(0, 1)
      .default_text("the best on val; without one 0.5 or Otsu's");
  flags.add("instances", &instances, "all gives a box for each separate region of each class that is present")
      .choices({"largest", "all"});
  flags.add("output", &output, "the COCO JSON file to write");
  flags.add("save_masks", &save_masks, "a folder for each image's mask, as NAME.png; the COCO file then has them too");
  flags.add("save_yolo", &save_yolo, "a folder for YOLO labels, links to the images and a data.yaml");
  flags.add("save_scoremaps", &save_scoremaps, "a folder for each image's map, as NAME.npy");
  flags.add("save_overlays", &save_overlays, "a folder for each image with its boxes and map, as NAME.png");
  flags.add("device", &device, "where the model runs").choices({"auto", "cpu", "cuda"});
  flags.add("timeout", &timeout, "end the job if a rank is silent for this many seconds; 0 never").range(0, 1e7);
  refinement.add_flags(flags);
  flags.section("The probe, without --checkpoint");
  flags.add("architecture", &architecture, "its trunk").choices(architecture_names(ability::tokens));
  flags.add("pretrained_path", &pretrained_path, "its weights: a safetensors file or a Hugging Face repository")
      .default_text("the backbone's own");
  flags.add("eval_size", &eval_size, "the side of its input; a larger one gives finer maps, more slowly")
      .range(0, 2048)
      .default_text("224");
  flags.section("A split in place of --images");
  data.add_flags(flags);
  flags.add("split", &split, "the images").choices({"train", "val", "test"});
  flags.add("use_true_class", &use_true_class, "locate each image's own class, not the likeliest");
}

}  // namespace wsol
