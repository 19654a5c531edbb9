#include <highfive/highfive.hpp>

#include "fixtures.hpp"
#include "support/support.hpp"

namespace wsol::test {
namespace {

namespace h5 = HighFive;

/// Changes the creation properties in ways that HighFive has no class for.
struct Property {
  std::function<void(hid_t)> apply;
};

class UnwrittenMaps : public testing::Test {
 protected:
  UnwrittenMaps() { write_toy(folder.path(), 3); }

  /// A stack of `rows` maps, of which the first `written` are.
  void write_stack(
      const std::string& name, std::size_t rows, std::size_t written,
      const std::function<void(hid_t)>& set_up = [](hid_t) {}) {
    h5::File file(folder / name, h5::File::Truncate);
    file.createDataSet("ids", std::vector<std::string>{"c0/0.jpg", "c1/1.jpg", "c2/2.jpg"});
    h5::DataSetCreateProps creation;
    creation.add(Property{set_up});
    auto maps = file.createDataSet<float>("maps", h5::DataSpace({rows, map_side, map_side}), creation);
    for (std::size_t row = 0; row < written; ++row) {
      maps.select({row, 0, 0}, {1, map_side, map_side}).write_raw(row < zeros_from ? good.data() : zeros.data());
    }
  }

  static std::function<void(hid_t)> chunks(std::array<hsize_t, 3> shape) {
    return [shape](hid_t list) { H5Pset_chunk(list, 3, shape.data()); };
  }

  /// Row 0 from a.h5, and rows 1 and 2 from b.h5.
  void write_virtual() {
    write_stack("maps.h5", 3, 0, [](hid_t list) {
      for (const auto& [name, first, count] :
           {std::tuple<const char*, hsize_t, hsize_t>{"a.h5", 0, 1}, {"b.h5", 1, 2}}) {
        const h5::DataSpace whole({3, map_side, map_side});
        const std::array<hsize_t, 3> start{first, 0, 0};
        const std::array<hsize_t, 3> shape{count, map_side, map_side};
        H5Sselect_hyperslab(whole.getId(), H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr);
        H5Pset_virtual(list, whole.getId(), name, "maps", h5::DataSpace(shape.begin(), shape.end()).getId());
      }
    });
  }

  Result score() {
    return evaluate(open_toy(folder.path()), *open_map_source({.scoremap_root = folder / "maps.h5"}), {}, {});
  }
  std::string refusal() {
    return input_error([&] { score(); });
  }

  TemporaryFolder folder;
  ScoreMap good = box_map(true_box, 1, 0);
  ScoreMap zeros = ScoreMap(map_pixels);
  std::size_t zeros_from = 3;
};

TEST_F(UnwrittenMaps, AreCountedInChunks) {
  for (const auto shape : {std::array<hsize_t, 3>{1, 224, 224}, {1, 50, 100}}) {
    write_stack("maps.h5", 3, 1, chunks(shape));
    EXPECT_THAT(refusal(), AllOf(HasSubstr("2 maps are missing"), HasSubstr("c1/1.jpg, c2/2.jpg")));
    write_stack("maps.h5", 3, 3, chunks(shape));
    EXPECT_EQ(score().localization, 100);
  }
}

TEST_F(UnwrittenMaps, AreCountedInAContiguousStack) {
  write_stack("maps.h5", 3, 0);
  EXPECT_THAT(refusal(), HasSubstr("3 maps are missing"));
  write_stack("maps.h5", 3, 1);
  write_file(folder / "maps.h5", read_file(folder / "maps.h5"));  // A copy has no holes.
  EXPECT_THAT(refusal(), HasSubstr("2 maps are missing"));
}

TEST_F(UnwrittenMaps, AreToldFromZerosOrElseRefused) {
  zeros_from = 1;
  write_stack("maps.h5", 3, 3, chunks({1, 224, 224}));
  EXPECT_NEAR(score().localization, 100.0 / 3, 1e-9);
  write_stack("maps.h5", 3, 1, chunks({3, 224, 224}));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("2 maps are missing"), HasSubstr("attribute 'complete'")));
  h5::File(folder / "maps.h5", h5::File::ReadWrite).createAttribute("complete", 1);
  EXPECT_NEAR(score().localization, 100.0 / 3, 1e-9);
  write_stack("maps.h5", 3, 1, [](hid_t list) {
    const double fill = 0.5;
    H5Pset_fill_value(list, H5T_NATIVE_DOUBLE, &fill);
  });
  EXPECT_THAT(refusal(), AllOf(HasSubstr("c1/1.jpg"), HasSubstr("never written")));
}

TEST_F(UnwrittenMaps, AreCountedInADatasetForEachImage) {
  {
    h5::File file(folder / "maps.h5", h5::File::Truncate);
    const h5::DataSpace shape({map_side, map_side});
    for (const auto* id : {"c0/0.jpg", "c2/2.jpg"}) file.createDataSet<float>(id, shape).write_raw(good.data());
    file.createDataSet<float>("c1/1.jpg", shape);
  }
  EXPECT_THAT(refusal(), AllOf(HasSubstr("1 map is missing"), HasSubstr("c1/1.jpg")));
}

TEST_F(UnwrittenMaps, AreFollowedIntoAVirtualDatasetsSources) {
  write_virtual();
  write_stack("a.h5", 1, 1);
  EXPECT_THAT(refusal(), HasSubstr("2 maps are missing"));
  write_stack("b.h5", 2, 1, chunks({1, 224, 224}));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("1 map is missing"), HasSubstr("c2/2.jpg")));
  write_stack("b.h5", 2, 2);
  EXPECT_EQ(score().localization, 100);
}

}  // namespace
}  // namespace wsol::test
