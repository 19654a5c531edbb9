// Uses every header that release 0.1.0 installed, by its path of then, and a name from each that has moved since.
#include <wsol/core/checksum.hpp>
#include <wsol/core/error.hpp>
#include <wsol/core/files.hpp>
#include <wsol/core/flags.hpp>
#include <wsol/core/folder_lock.hpp>
#include <wsol/core/log.hpp>
#include <wsol/core/parallel.hpp>
#include <wsol/core/progress.hpp>
#include <wsol/core/random.hpp>
#include <wsol/core/settings.hpp>
#include <wsol/core/text.hpp>
#include <wsol/core/version.hpp>
#include <wsol/data/archive.hpp>
#include <wsol/data/benchmark.hpp>
#include <wsol/data/download.hpp>
#include <wsol/data/draw.hpp>
#include <wsol/data/hub.hpp>
#include <wsol/data/image.hpp>
#include <wsol/data/lists.hpp>
#include <wsol/data/loader.hpp>
#include <wsol/data/maintenance.hpp>
#include <wsol/data/options.hpp>
#include <wsol/data/shapes.hpp>
#include <wsol/data/shards.hpp>
#include <wsol/data/split.hpp>
#include <wsol/data/string_table.hpp>
#include <wsol/dist/communicator.hpp>
#include <wsol/dist/job.hpp>
#include <wsol/eval/command.hpp>
#include <wsol/eval/compare.hpp>
#include <wsol/eval/evaluate.hpp>
#include <wsol/eval/map_source.hpp>
#include <wsol/eval/result.hpp>
#include <wsol/eval/sources.hpp>
#include <wsol/metrics/bootstrap.hpp>
#include <wsol/metrics/boxes.hpp>
#include <wsol/metrics/masks.hpp>
#include <wsol/metrics/normalize.hpp>
#include <wsol/metrics/rule.hpp>
#include <wsol/metrics/tally.hpp>
#include <wsol/metrics/types.hpp>

int main() {
  const auto options =
      wsol::generate_shapes({}, {.name = "Released", .train_images = 4, .val_images = 4, .test_images = 0});
  const auto split = wsol::open_split(options, {.name = "val", .side = wsol::map_side}, {});
  auto picture = wsol::read_picture(split, 0);
  wsol::draw_truth(picture, split, 0);
  const auto png = wsol::encode_image(picture, {wsol::map_side, wsol::map_side}, ".png");
  const auto lists = wsol::read_lists(wsol::dataset_folder(options.metadata_root, "Released") / "val", 4, true);
  const auto index = wsol::find_indexes(options.shard_root / "Released/val").front();
  wsol::Loader loader(split, 0, nullptr, {});
  const bool is_right = wsol::decode_image(png, "").size.width == wsol::map_side && !loader.next() &&
                        wsol::StringLookup(lists.ids).find(split.id(2)) == 2 && wsol::is_contained(split.id(2)) &&
                        wsol::verify_shards(index, 1, {}).empty() && wsol::sha256_of_file(index).size() == 64 &&
                        wsol::find_benchmark("cub")->class_count == 200 && wsol::find_weights(index) == index &&
                        wsol::csv_line({"a", "b"}) == "a,b\n";
  return is_right ? 0 : 1;
}
