#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "map_store.hpp"
#include "npy.hpp"
#include "wsol/core/files.hpp"

namespace wsol {
namespace {

void read_png(const fs::path& path, RawMap& map) {
  auto bytes = read_file(path);
  if (bytes.size() < 24 || !bytes.starts_with("\x89PNG") || bytes.substr(12, 4) != "IHDR") {
    throw InputError("{} is not a PNG file", path);
  }
  const auto number_at = [&](std::size_t at) {
    std::size_t number = 0;
    for (const unsigned char byte : bytes.substr(at, 4)) number = (number << 8U) | byte;
    return number;
  };
  map.set_shape({number_at(20), number_at(16)}, path);
  // Checked here too, because the decoder prints a line of its own for this commonest fault.
  if (bytes.rfind("IEND") == std::string::npos) throw InputError("{} is cut short; save it again", path);
  const auto image =
      cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), cv::IMREAD_UNCHANGED);
  if (image.rows != map.height || image.cols != map.width) throw InputError("{} is a damaged PNG file", path);

  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  if (channels.size() > 2 && cv::norm(channels[0], channels[1]) + cv::norm(channels[0], channels[2]) > 0) {
    throw InputError("{} is in colour; save the map as a grey PNG, without a colour map, or as .npy", path);
  }
  map.values.resize(map.pixels());
  cv::Mat values(map.height, map.width, CV_64F, map.values.data());
  channels[0].convertTo(values, CV_64F);
  // Divided, as NumPy users do: a product with the reciprocal would quantise some levels one lower.
  const double white = image.depth() == CV_16U ? 65535 : 255;
  for (double& value : map.values) value /= white;
}

class MapFolder : public MapStore {
 public:
  explicit MapFolder(fs::path folder) : folder_(std::move(folder)) {}

  std::vector<std::string> names_for(std::string_view id) const override {
    const auto stem = without_extension(id);
    return {fmt::format("{}.npy", id), stem + ".npy", fmt::format("{}.png", id), stem + ".png"};
  }

  std::string layout() const override { return "in that folder"; }

  bool has(const std::string& name) const override {
    std::error_code error;
    return fs::status(describe(name), error).type() != fs::file_type::not_found;  // `read` explains other errors.
  }

  void read(const std::string& name, RawMap& map) const override {
    (name.ends_with(".npy") ? read_npy : read_png)(describe(name), map);
  }

  std::string describe(const std::string& name) const override { return folder_ / name; }

 private:
  fs::path folder_;
};

}  // namespace

std::unique_ptr<MapStore> open_map_folder(const fs::path& folder) { return std::make_unique<MapFolder>(folder); }

}  // namespace wsol
