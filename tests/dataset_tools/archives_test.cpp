#include "shards/fixtures.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol::test {
namespace {

/// Archives of the published shapes, made with the tools that made those.
class Archives : public ::testing::Test {
 protected:
  /// Makes a benchmark of shapes, and returns what its splits give when packed from the folder.
  auto generate(const std::string& name, TruthKind truth = TruthKind::boxes) {
    options = small_shapes(folder.path(), truth, name);
    auto expected = contents();
    shell("rm -r shards && mv dataset/" + name + " loose");
    return expected;
  }
  std::vector<decltype(content_of(std::declval<Split>()))> contents() const {
    return {content_of(open("train")), content_of(open("val")), content_of(open("test"))};
  }
  Split open(const std::string& split) const { return open_split(options, {split, 16}, {}); }
  std::string shell(const std::string& command) const { return run_ok(folder.path(), "set -e\n" + command); }
  std::string refusal(const std::string& split) const {
    return input_error([&] { open(split); });
  }

  TemporaryFolder folder;
  DataOptions options;
};

TEST_F(Archives, Cub) {
  const auto expected = generate("CUB");
  shell(R"(mkdir -p CUB_200_2011/images && mv loose/train loose/test CUB_200_2011/images && echo x > attributes.txt
           tar czf dataset/CUB_200_2011.tgz CUB_200_2011 attributes.txt && tar cf dataset/CUBV2.tar -C loose ./val
           mpirun -np 3 wsol_data pack --dataset cub --images_per_shard 8)");
  EXPECT_EQ(files_in(folder / "dataset").size(), 2);
  fs::remove_all(folder / "dataset");
  EXPECT_EQ(contents(), expected);
}

TEST_F(Archives, OpenImages) {
  const auto expected = generate("OpenImages", TruthKind::masks);
  shell(R"(cd loose
           cmake -E tar cf ../dataset/OpenImages_annotations.zip --format=zip $(find val test -name '*_*.png')
           find . -name '*_*.png' -delete
           cmake -E tar cf ../dataset/OpenImages_images.zip --format=zip train val test)");
  EXPECT_EQ(contents(), expected);
}

TEST_F(Archives, ImageNetTrainIsATarOfTarsWhoseListsAreDerived) {
  options = roots_in(folder.path(), "ImageNet");
  for (const int wnid : {300, 20, 100}) {
    for (int image = 0; image < 11; ++image) {
      write_file(folder / fmt::format("n{0:08}/n{0:08}_{1}.JPEG", wnid, image), flat_image({9, 7}, (wnid / 2) + image));
    }
  }
  const std::string pack = "tar cf dataset/ILSVRC2012_img_train.tar n*.tar $(ls -d n1* 2> /dev/null)\n";
  shell("for c in n0*; do (cd $c && tar cf ../$c.tar *); done; mkdir dataset\n" + pack);
  EXPECT_THAT(refusal("train"), HasSubstr("of 3 classes, not 1000"));
  EXPECT_FALSE(fs::exists(folder / "metadata"));
  for (int wnid = 10'000'003; wnid < 10'001'000; ++wnid) {
    fs::create_directory(folder / fmt::format("n{}", wnid));
    std::ofstream(folder / fmt::format("n{0}/n{0}_0.JPEG", wnid)) << flat_image({1, 1}, 0);
  }
  options.images_per_shard = 400;
  EXPECT_THAT(shell(pack + "mpirun -np 2 wsol_data pack --dataset imagenet --images_per_shard 400"),
              HasSubstr("proxy list is not the official one"));
  const auto split = open("train");
  ASSERT_EQ(split.size(), 33 + 997);
  EXPECT_EQ(split.id(12), "train/n00000100/n00000100_1.JPEG");
  EXPECT_EQ(split.label(12), 1);
  EXPECT_THAT(pixels_of(split, 12), ::testing::Each(51));
  EXPECT_EQ(open_split(options, {"train", 16, true}, {}).size(), (3 * 2) + 997);
  EXPECT_TRUE(fs::exists(folder / "metadata/ILSVRC/train" / derived_lists_note));

  shell("rm -r metadata shards dataset && mkdir -p dataset/ILSVRC/train && mv n[01]* dataset/ILSVRC/train");
  EXPECT_EQ(content_of(open("train")), content_of(split));
}

TEST_F(Archives, ImageNetValIsFlatOrInClassFolders) {
  options = roots_in(folder.path(), "ILSVRC");
  write_file(folder / "ILSVRC2012_val_00000001.JPEG", flat_image({9, 7}, 40));
  shell(R"(mkdir -p dataset metadata/ILSVRC/test && tar cf dataset/ILSVRC2012_img_val.tar *.JPEG && cd metadata/*/test
           id=val/ILSVRC2012_val_00000001.JPEG
           echo $id > image_ids.txt; echo $id,65 > class_labels.txt
           echo $id,9,7 > image_sizes.txt; echo $id,1,1,5,5 > localization.txt)");
  EXPECT_THAT(pixels_of(open("test"), 0), ::testing::Each(40));
  const auto sorted = folder / "dataset/ILSVRC/val/n01751748/ILSVRC2012_val_00000001.JPEG";
  shell("rm -r dataset shards");
  for (const int level : {50, 60}) {
    write_file(sorted, flat_image({9, 7}, level));
    EXPECT_THAT(pixels_of(open("test"), 0), ::testing::Each(level));
  }
}

TEST_F(Archives, IdsMayNameTheTarsThatHoldThem) {
  const auto expected = generate("Mine", TruthKind::masks)[2].second;
  const std::string make_tars = "for c in 0 1 2 3; do tar cf dataset/Mine/parts/$c.tar -C loose/test/$c .; done\n";
  shell("mkdir -p dataset/Mine/parts && sed -Ei 's,test/([0-3])/,parts/\\1.tar/,g' metadata/Mine/test/*\n" + make_tars +
        "mpirun -np 2 wsol_data pack --dataset Mine --split test --images_per_shard 8");
  EXPECT_EQ(content_of(open("test")).second, expected);
  const auto image = folder / "loose/test/1/00001.jpg";
  write_file(image, flat_image(read_image_size(read_file(image), ""), 3));
  shell(make_tars);
  EXPECT_THAT(pixels_of(open("test"), 1), ::testing::Each(3));
  shell("rm dataset/Mine/parts/2.tar");
  EXPECT_THAT(refusal("test"), HasSubstr("parts/2.tar/00002.jpg is missing"));
  shell("rm dataset/Mine/parts/*");
  EXPECT_TRUE(open("test").origin().is_from_shards_alone());
}

TEST_F(Archives, BothReleasesOfImageNetV2) {
  options = roots_in(folder.path(), "ILSVRC");
  write_file(folder / "0.jpeg", flat_image({9, 7}, 10));
  write_file(folder / "1.jpeg", flat_image({7, 9}, 20));
  shell(R"(mkdir -p dataset metadata/ILSVRC/val && cd metadata/ILSVRC/val
           printf 'val2/5/0.jpeg\nval2/5/1.jpeg' > image_ids.txt
           printf 'val2/5/0.jpeg,5\nval2/5/1.jpeg,5' > class_labels.txt
           printf 'val2/5/0.jpeg,9,7\nval2/5/1.jpeg,7,9' > image_sizes.txt
           printf 'val2/5/0.jpeg,1,1,5,5\nval2/5/1.jpeg,1,1,5,5' > localization.txt)");
  const auto release = [&](const char* top, const char* first, const char* second) {
    shell(
        fmt::format("rm -rf shards {0} && mkdir -p {0}/5 && cp 0.jpeg {0}/5/{1}.jpeg && cp 1.jpeg {0}/5/{2}.jpeg\n"
                    "tar cf dataset/imagenetv2-threshold0.7.tar.gz {0}",
                    top, first, second));
  };
  const auto levels = [&] { return std::pair<int, int>(pixels_of(open("val"), 0)[0], pixels_of(open("val"), 1)[0]); };
  release("imagenetv2-threshold0.7", "0", "1");
  EXPECT_EQ(levels(), std::pair(10, 20));
  release("imagenetv2-threshold0.7", "1", "0");  // As renaming in sorted order leaves them.
  EXPECT_THAT(refusal("val"), AllOf(HasSubstr("2 bad files"), HasSubstr("is 7x9, but image_sizes.txt says 9x7")));
  release("imagenetv2-threshold0.7-format-val", "ffab", "0cde");
  EXPECT_THAT(refusal("val"), HasSubstr("mapping.txt"));
  write_file(folder / "metadata/ILSVRC/val/mapping.txt", "5/0.jpeg, 5/ffab.jpeg\n5/1.jpeg, 5/0cde.jpeg\n");
  EXPECT_EQ(levels(), std::pair(10, 20));
  shell("rm -r shards dataset && mkdir -p dataset/ILSVRC && mv *-format-val dataset/ILSVRC");
  EXPECT_EQ(levels(), std::pair(10, 20));
}

TEST_F(Archives, AnOwnDatasetsArchiveMayHaveAccentsAndBeReplaced) {
  const auto expected = generate("Mine");
  shell(
      "mv loose/test/0 loose/test/é && sed -i s,test/0/,test/é/, metadata/Mine/test/*\n"
      "LC_ALL=C.UTF-8 cmake -E tar cf dataset/Mine.zip --format=zip loose");
  EXPECT_EQ(content_of(open("test")).second, expected[2].second);
  const auto image = folder / "loose" / open("val").id(0);
  write_file(image, flat_image(read_image_size(read_file(image), ""), 3));
  shell("rm dataset/Mine.zip && tar cf dataset/Mine.tar loose");
  EXPECT_THAT(pixels_of(open("val"), 0), ::testing::Each(3));
}

TEST_F(Archives, BadDownloadsAreNamedAsSuch) {
  generate("CUB");
  EXPECT_THAT(refusal("val"), AllOf(HasSubstr("dataset/CUBV2.tar"), HasSubstr("wsol_data fetch --dataset CUB")));
  write_file(folder / "dataset/CUBV2.tar", "<!DOCTYPE html><html><title>Virus scan warning</title></html>");
  EXPECT_THAT(refusal("val"), HasSubstr("CUBV2.tar is a web page"));
  shell(
      "tar cf dataset/CUBV2.tar -C loose val && tar czf dataset/CUB_200_2011.tgz loose && truncate -s 9001 dataset/*");
  EXPECT_THAT(refusal("val"), HasSubstr("CUBV2.tar is cut short"));
  EXPECT_THAT(refusal("test"), HasSubstr("CUB_200_2011.tgz is cut short"));
}

TEST_F(Archives, LinksWithinTheArchiveAreFollowed) {
  options = small_shapes(folder.path(), TruthKind::boxes, "Mine");
  const auto expected = content_of(open("val"));
  shell(R"(mv dataset/Mine loose && cd loose && mkdir a z
           ln val/0/00000.jpg a/hard.jpg
           mv val/1/00001.jpg z/later.jpg && ln -s later.jpg z/step.jpg && ln -s ../../z/step.jpg val/1/00001.jpg
           mv val/2 a/folder && ln -s ../a/folder val/2)");
  for (const char* command : {"tar cf dataset/Mine.tar", "tar czf dataset/Mine.tgz"}) {
    shell(fmt::format("rm -rf shards dataset/* && {} -C loose ./a ./val ./z", command));
    EXPECT_EQ(content_of(open("val")), expected) << command;
  }
}

TEST_F(Archives, ADeflate64ZipIsNamedAsSuch) {
  generate("Mine");
  shell("cmake -E tar cf dataset/Mine.zip --format=zip loose");
  auto zip = read_file(folder / "dataset/Mine.zip");
  for (const auto& [signature, method_offset] : {std::pair("PK\3\4", 8), {"PK\1\2", 10}}) {
    for (auto header = zip.find(signature); header != std::string::npos; header = zip.find(signature, header + 1)) {
      if (zip[header + method_offset] == 8) zip[header + method_offset] = 9;
    }
  }
  write_file(folder / "dataset/Mine.zip", zip);
  EXPECT_THAT(refusal("val"), AllOf(HasSubstr("Deflate64"), HasSubstr("unzip"), Not(HasSubstr("damaged"))));
}

TEST_F(Archives, UnpackingOrDeletingAnArchiveKeepsTheShards) {
  const auto expected = generate("OpenImages", TruthKind::masks);
  shell(R"(cd loose
           cmake -E tar cf ../dataset/OpenImages_annotations.zip --format=zip $(find val -name '*_*.png')
           cmake -E tar cf ../dataset/OpenImages_images.zip --format=zip $(find val -name '*[0-9].*'))");
  open("val");
  const auto files = files_in(folder / "shards/OpenImages/val");
  shell("rm dataset/OpenImages_images.zip");
  EXPECT_EQ(open("val").origin().settings().at("not_compared"), "images");
  shell("mv loose dataset/OpenImages");
  EXPECT_FALSE(open("val").origin().is_from_shards_alone());
  EXPECT_EQ(content_of(open("val")), expected[1]);
  EXPECT_EQ(files_in(folder / "shards/OpenImages/val"), files);
}

TEST_F(Archives, LinksAndMembersOutsideTheRootAreNotFollowed) {
  generate("Mine");
  shell(R"(mv loose/val/0/00000.jpg outside.jpg && ln -s "$PWD/outside.jpg" loose/val/0/00000.jpg
           tar cPf dataset/Mine.tar -C loose val --transform 's,^val/1/00001,../val/1/00001,')");
  EXPECT_THAT(refusal("val"), AllOf(HasSubstr("Mine.tar is missing: it is a link"), HasSubstr("00001.jpg is missing")));
  shell("cp -r loose again && tar cf dataset/Mine.tar loose again");
  EXPECT_THAT(refusal("val"), HasSubstr("more than one file that could be"));
}

}  // namespace
}  // namespace wsol::test
