#include "wsol/shards/shards.hpp"

#include <hdf5.h>

#include "shards/fixtures.hpp"
#include "wsol/shards/hdf5_file.hpp"
#include "wsol/shards/maintenance.hpp"

namespace wsol::test {
namespace {

class Shards : public ::testing::Test {
 protected:
  Split open(const std::string& name = "test", int side = 16) const { return open_split(options, {name, side}, {}); }
  fs::path image_file(std::int64_t image) const { return folder / "dataset/Shapes" / open("test", 0).id(image); }
  std::vector<std::string> verify() const { return verify_shards(shards / "index-original.h5", 2, {}); }

  TemporaryFolder folder;
  DataOptions options = small_shapes(folder.path());
  fs::path shards = folder / "shards/Shapes/test";
  fs::path lists = folder / "metadata/Shapes/test";
};

TEST_F(Shards, GiveTheImagesOfTheirFiles) {
  const auto split = open();
  ASSERT_EQ(split.size(), 20);
  EXPECT_EQ(files_in(shards).size(), 3 + 1);
  std::vector<std::uint8_t> expected(3 * 16 * 16);
  for (int image = 0; image < split.size(); ++image) {
    resize_image(decode_image(read_file(image_file(image)), ""), 16, expected);
    EXPECT_EQ(pixels_of(split, image), expected);
  }
  EXPECT_EQ(split.fingerprint(), open("test", 0).fingerprint());
}

TEST_F(Shards, AreAllThatIsNeededOncePacked) {
  replace_in_file(folder / "metadata/Shapes/val/class_labels.txt", ",3\n", ",8\n");
  const auto before = content_of(open());
  fs::remove_all(options.data_root);
  EXPECT_EQ(content_of(open()), before);
  fs::remove_all(options.metadata_root);
  options.dataset_name = "shapes";
  EXPECT_EQ(content_of(open()), before);
  EXPECT_EQ(open("test", 0).class_count(), 9);
  EXPECT_THAT(input_error([&] { open("val"); }), HasSubstr("Shapes val has no list"));
}

TEST_F(Shards, TrainAndValNeverTouchTest) {
  fs::remove_all(folder / "dataset/Shapes/test");
  EXPECT_EQ(open("train").size() + open("val").size(), 40);
  EXPECT_FALSE(fs::exists(shards));
}

TEST_F(Shards, FollowTheListsWhileAnEarlierJobReadsOn) {
  const auto earlier = open();
  const auto before = content_of(earlier);
  const auto files = files_in(shards);
  replace_in_file(lists / "class_labels.txt", "\n", "\r\n\r\n");
  fs::rename(options.data_root, folder / "away");  // Saving the lists differently needs no images.
  EXPECT_EQ(content_of(open()), before);
  fs::rename(folder / "away", options.data_root);

  replace_in_file(lists / "class_labels.txt", ",0\r", ",2\r");
  EXPECT_EQ(open().label(0), 2);
  EXPECT_EQ(content_of(earlier), before);
  EXPECT_THAT(unused_shards(shards), ElementsAre(files[0]));
}

TEST_F(Shards, FollowAnImageThatWasReplaced) {
  const auto size = read_image_size(read_file(image_file(11)), "");
  open();
  write_file(image_file(11), flat_image(size, 77));
  EXPECT_THAT(pixels_of(open(), 11), ::testing::Each(77));
}

TEST_F(Shards, OfEarlierListsAreNotUsedOnceTheListsAreGone) {
  options.storage = "resized";
  open();
  replace_in_file(lists / "class_labels.txt", ",0\n", ",2\n");
  options.storage = "original";
  open();
  fs::remove_all(options.metadata_root);
  EXPECT_EQ(open().label(0), 2);
}

TEST_F(Shards, ResizedStorageGivesTheSamePixelsAndServesOneSize) {
  const auto original = content_of(open());
  fs::remove_all(shards);
  options.storage = "resized";
  EXPECT_EQ(content_of(open()), original);
  EXPECT_THAT(input_error([&] { pixels_of(open(), 0, 20); }), HasSubstr("resized to 16, not 20"));
  EXPECT_EQ(pixels_of(open("test", 20), 0, 20).size(), 1200);
  options.storage = "auto";
  open();
  EXPECT_THAT(find_indexes(shards), ElementsAre(shards / "index-resized16.h5", shards / "index-resized20.h5"));
  fs::remove_all(options.metadata_root);
  EXPECT_THAT(input_error([&] { open("test", 24); }), HasSubstr("no shards for images of size 24"));
}

TEST_F(Shards, AllBadImagesAreReportedAtOnceAndPackingGoesOnAfterwards) {
  const auto good = content_of(open());
  fs::remove_all(shards);
  fs::copy(options.data_root, folder / "backup", fs::copy_options::recursive);
  fs::remove(image_file(0));
  fs::resize_file(image_file(1), fs::file_size(image_file(1)) - 40);
  write_file(image_file(19), flat_image({5, 6}, 0));
  EXPECT_THAT(input_error([&] { open(); }),
              AllOf(HasSubstr("3 bad files"), HasSubstr("00000.jpg is missing"), HasSubstr("00001.jpg is truncated"),
                    HasSubstr("00019.png is 5x6, but image_sizes.txt says")));
  EXPECT_THAT(find_indexes(shards), ElementsAre());
  const auto finished = files_in(shards).front();
  const auto written = fs::last_write_time(finished);
  fs::copy(folder / "backup", options.data_root, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  EXPECT_EQ(content_of(open()), good);
  EXPECT_EQ(fs::last_write_time(finished), written);
  EXPECT_EQ(files_in(shards).size(), 3 + 1);
}

TEST_F(Shards, ADamagedImageIsNamedByVerifyAndByReading) {
  const auto split = open();
  const auto good = content_of(split);
  EXPECT_THAT(verify(), ElementsAre());
  const auto shard = files_in(shards)[1];
  flip_byte(shard, read_file(shard).find(read_file(image_file(10))) + 700);
  const auto names_both = AllOf(HasSubstr(shard.string()), HasSubstr("test/2/00010.jpg"));
  EXPECT_THAT(verify(), ElementsAre(names_both));
  EXPECT_THAT(input_error([&] { pixels_of(split, 10); }), names_both);
  fs::remove(shard);  // The remedy that the message gives.
  EXPECT_EQ(content_of(open()), good);
}

TEST_F(Shards, DamageAnywhereIsFound) {
  open();
  for (const auto& path : {files_in(shards).front(), files_in(shards).back()}) {
    const auto size = fs::file_size(path);
    for (auto offset = (size - 1) % 97; offset < size; offset += 97) {
      flip_byte(path, offset);
      ASSERT_THAT(verify(), ElementsAre(HasSubstr(path.string()))) << offset;
      flip_byte(path, offset);
    }
  }
  fs::resize_file(files_in(shards).front(), 3000);
  EXPECT_THAT(input_error([&] { open(); }), HasSubstr("is truncated or damaged"));
}

TEST_F(Shards, ANewerFormatIsRefusedByName) {
  open();
  const int version = shard_format_version + 1;
  const hid_t file = H5Fopen((shards / "index-original.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
  ASSERT_GE(H5Awrite(attribute, H5T_NATIVE_INT, &version), 0);
  H5Aclose(attribute);
  H5Fclose(file);
  EXPECT_THAT(input_error([&] { open(); }), HasSubstr(fmt::format("shard format version {}", version)));
}

TEST_F(Shards, AreNeverMoreThanTheBound) {
  options =
      generate_shapes(options, {.train_images = max_shards + 1, .val_images = 0, .test_images = 0, .image_side = 8});
  options.images_per_shard = 1;
  EXPECT_EQ(open("train").size(), max_shards + 1);
  EXPECT_EQ(read_index(folder / "shards/Shapes/train/index-original.h5").images_per_shard, 2);
}

TEST(Hdf5, AFileBuiltInMemoryReadsBack) {
  const TemporaryFolder folder;
  Hdf5File built(folder / "a.h5", Hdf5File::Mode::in_memory);
  built.write("numbers", Hdf5File::Type::int32, std::vector{3, 5});
  EXPECT_THAT(files_in(folder.path()), ElementsAre());
  write_file(folder / "a.h5", built.bytes());
  std::vector<int> numbers;
  Hdf5File(folder / "a.h5", Hdf5File::Mode::read).read("numbers", Hdf5File::Type::int32, numbers);
  EXPECT_THAT(numbers, ElementsAre(3, 5));
}

TEST(Masks, InstancesAreUnitedAndOverrideIgnoredAndChangesAreNoticed) {
  const TemporaryFolder folder;
  auto options = roots_in(folder.path(), "M");
  options.mask_root = folder / "masks";
  const auto save = [&](const char* name, std::vector<std::uint8_t> quarters) {
    write_file(folder / "masks/M" / name, encode_image(quarters, {2, 2}, ".png"));
  };
  save("a.png", {1, 0, 0, 0});
  save("b.png", {0, 255, 0, 0});
  save("ignore.png", {0, 9, 9, 0});
  write_file(folder / "metadata/M/val/image_ids.txt", "x.jpg");
  write_file(folder / "metadata/M/val/class_labels.txt", "x.jpg,0");
  write_file(folder / "metadata/M/val/localization.txt", "x.jpg,a.png,ignore.png\nx.jpg,b.png,");
  const auto centre = [&] {
    const auto mask = open_split(options, {"val"}, {}).mask(0);
    return std::vector<int>{mask[(111 * 224) + 111], mask[(111 * 224) + 112], mask[(112 * 224) + 111],
                            mask[(112 * 224) + 112]};
  };
  EXPECT_THAT(centre(), ElementsAre(1, 1, 255, 0));
  const auto fingerprint = open_split(options, {"val"}, {}).fingerprint();
  const auto written = fs::last_write_time(folder / "masks/M/b.png");
  save("b.png", {0, 0, 0, 255});
  fs::last_write_time(folder / "masks/M/b.png", written + std::chrono::seconds(1));
  EXPECT_THAT(centre(), ElementsAre(1, 255, 255, 1));
  EXPECT_NE(open_split(options, {"val"}, {}).fingerprint(), fingerprint);
  fs::remove_all(options.mask_root);
  EXPECT_THAT(centre(), ElementsAre(1, 255, 255, 1));
}

TEST(Masks, EqualTheReferences) {
  WSOL_NEEDS_TEST_DATA();
  const TemporaryFolder folder;
  const auto sample = data_folder() / "data/sample";
  const auto split = open_split({"pets", sample / "dataset", sample / "metadata", "", folder.path()}, {"test"}, {});
  std::vector<std::uint8_t> expected(std::size_t{45} * map_pixels);
  const hid_t file = H5Fopen((data_folder() / "reference/masks.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t truth = H5Dopen2(file, "truth", H5P_DEFAULT);
  ASSERT_GE(H5Dread(truth, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, expected.data()), 0);
  H5Dclose(truth);
  H5Fclose(file);
  for (int image = 0; image < 45; ++image) {
    EXPECT_TRUE(std::ranges::equal(split.mask(image), std::span(expected).subspan(image * map_pixels, map_pixels)))
        << image;
  }
}

}  // namespace
}  // namespace wsol::test
