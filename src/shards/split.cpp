#include <cstring>

#include "split_contents.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/error.hpp"
#include "wsol/images/image.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol {

Split::Split(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

const std::string& Split::dataset() const { return contents_->location.dataset; }
const std::string& Split::name() const { return contents_->location.split; }
std::int64_t Split::size() const { return selection_ ? std::ssize(*selection_) : contents_->index.lists.size(); }
TruthKind Split::truth_kind() const { return contents_->index.lists.truth_kind; }
int Split::class_count() const { return contents_->index.class_count; }
const std::vector<std::string>& Split::class_names() const { return contents_->index.class_names; }
const SplitOrigin& Split::origin() const { return contents_->origin; }
std::string_view Split::id(std::int64_t image) const { return contents_->index.lists.ids[place(image)]; }
bool Split::has_several_classes() const { return contents_->index.lists.has_several_classes(); }
bool Split::has_class_masks() const { return contents_->index.lists.has_class_masks(); }
ImageSize Split::image_size(std::int64_t image) const { return contents_->index.lists.sizes[place(image)]; }

std::int64_t Split::place(std::int64_t image) const {
  if (image < 0 || image >= size()) throw Error("{} {} has no image {}", dataset(), name(), image);
  return selection_ ? (*selection_)[image] : image;
}

std::span<const std::int32_t> Split::labels(std::int64_t image) const {
  const auto at = place(image);
  return only_labels_ ? std::span(*only_labels_).subspan(image, 1) : contents_->index.lists.labels_of(at);
}

std::optional<int> Split::label_in_view(std::int64_t image, std::optional<int> label) const {
  return label || !only_labels_ ? label : labels(image).front();
}

std::string Split::map_name(std::int64_t image) const {
  return has_several_classes() ? fmt::format("{}/{}", label(image), id(image)) : std::string(id(image));
}

bool Split::is_official() const {
  return !selection_ && is_official_split(dataset(), name(), contents_->index.unordered_digest);
}

std::uint64_t Split::fingerprint() const {
  const auto& index = contents_->index;
  TruthFingerprint fingerprint;
  for (std::int64_t image = 0; image < size(); ++image) {
    const auto at = place(image);
    const auto of_class_mask = has_class_masks() ? checksum(index.class_runs[at]) : 0;
    fingerprint.add(index.lists, at, index.lists.has_binary_masks() ? index.mask_checksums[at] : of_class_mask);
  }
  return fingerprint.value();
}

std::optional<std::uint64_t> Split::content(std::int64_t image) const {
  const auto& checksums = contents_->index.checksums_of_files();
  if (origin().images.state == SplitOrigin::Source::State::unused || checksums.empty()) return std::nullopt;
  return checksums[place(image)];
}

std::optional<std::uint64_t> Split::image_fingerprint() const {
  Digest digest;
  for (std::int64_t image = 0; image < size(); ++image) {
    const auto of_file = content(image);
    if (!of_file) return std::nullopt;
    digest.add(*of_file);
  }
  return digest.value();
}

std::vector<Box> Split::boxes(std::int64_t image, std::optional<int> label) const {
  if (truth_kind() != TruthKind::boxes) throw InputError("{} {} has no boxes", dataset(), name());
  return scaled_boxes(contents_->index.lists, place(image), label_in_view(image, label));
}

std::vector<Corners> Split::exact_boxes(std::int64_t image, std::optional<int> label) const {
  if (truth_kind() != TruthKind::boxes) throw InputError("{} {} has no boxes", dataset(), name());
  return listed_boxes(contents_->index.lists, place(image), label_in_view(image, label));
}

ClassMask Split::class_mask(std::int64_t image) const {
  if (!has_class_masks()) throw InputError("{} {} has no class masks", dataset(), name());
  const auto bytes = contents_->index.class_runs[place(image)];
  const auto [width, height] = image_size(image);
  ClassMask mask{{height, width}, std::vector<ClassMask::Run>(bytes.size() / sizeof(ClassMask::Run))};
  std::memcpy(mask.runs.data(), bytes.data(), std::span(mask.runs).size_bytes());
  return mask;
}

TruthMask Split::mask(std::int64_t image, std::optional<int> label) const {
  if (truth_kind() != TruthKind::masks) throw InputError("{} {} has no masks", dataset(), name());
  if (has_class_masks()) return class_mask(image).on_map_grid(label_in_view(image, label));
  if (!contents_->files) return contents_->reader_of(place(image)).read_mask(place(image));
  FileFaults faults;
  auto mask = contents_->files->read_mask(contents_->index.lists, place(image), faults);
  if (!faults.empty()) throw InputError("{}", faults.front().message);
  return mask;
}

void Split::read_pixels(std::int64_t image, int side, std::span<std::uint8_t> rgb) const {
  const auto& storage = contents_->index.storage;
  if (storage.kind == Storage::Kind::truth) throw Error("{} {} was opened without its images", dataset(), name());
  if (rgb.size() != std::size_t{3} * side * side) throw Error("{} bytes are not an image of side {}", rgb.size(), side);
  if (contents_->files) {
    return resize_image(decode_image(contents_->files->read(FileKind::image, id(image)), id(image)), side, rgb);
  }
  const auto at = place(image);
  const auto& reader = contents_->reader_of(at);
  if (storage.kind == Storage::Kind::original) {
    std::string file(reader.image_bytes(at), '\0');
    reader.read_image(at, std::as_writable_bytes(std::span(file)));
    resize_image(decode_image(file, id(image)), side, rgb);
  } else if (storage.side == side) {
    reader.read_image(at, std::as_writable_bytes(rgb));
  } else {
    throw InputError("{} holds images resized to {}, not {}; pass --storage original", reader.file().path(),
                     storage.side, side);
  }
}

Split Split::select(std::vector<std::int64_t> images) const {
  Split selected(contents_);
  if (only_labels_) {
    std::vector<std::int32_t> kept(images.size());
    std::ranges::transform(images, kept.begin(), [&](std::int64_t image) { return label(image); });
    selected.only_labels_ = std::make_shared<const std::vector<std::int32_t>>(std::move(kept));
  }
  for (auto& image : images) image = place(image);
  selected.selection_ = std::make_shared<const std::vector<std::int64_t>>(std::move(images));
  return selected;
}

Split Split::by_class() const {
  if (!has_several_classes()) return *this;
  std::vector<std::int64_t> images;
  std::vector<std::int32_t> classes;
  for (std::int64_t image = 0; image < size(); ++image) {
    for (const int label : labels(image)) classes.push_back(label);
    images.resize(classes.size(), image);
  }
  auto pairs = select(std::move(images));
  pairs.only_labels_ = std::make_shared<const std::vector<std::int32_t>>(std::move(classes));
  return pairs;
}

Split Split::scored_classes() const {
  auto pairs = by_class();
  if (!has_several_classes() || truth_kind() != TruthKind::boxes) return pairs;
  std::vector<std::int64_t> scored;
  for (std::int64_t pair = 0; pair < pairs.size(); ++pair) {
    if (!pairs.boxes(pair).empty()) scored.push_back(pair);
  }
  return pairs.select(std::move(scored));
}

}  // namespace wsol
