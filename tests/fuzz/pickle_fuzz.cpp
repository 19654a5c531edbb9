#include <stdexcept>

#include "fuzz/driver.hpp"
#include "wsol/core/files.hpp"
#include "wsol/maps/npy.hpp"

namespace wsol {
namespace {

void read_dictionary(const fs::path& file) {
  ClassMaps maps;
  if (!read_npy_dictionary(file, maps)) throw InputError("a plain array");
  for (const auto& map : maps) {
    if (map.label < 0 || map.pixels() == 0 || map.values.size() != map.pixels()) {
      throw std::logic_error("a faulty map was accepted");
    }
  }
}

/// Their arrays are tiny, so that most mutations hit the pickle's structure. tests/eval/several/make.py wrote them.
std::vector<std::string> sample_dictionaries() {
  std::vector<std::string> samples;
  for (const auto& file : fs::directory_iterator(WSOL_SAMPLES)) samples.push_back(read_file(file));
  std::ranges::sort(samples);
  return samples;
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  return wsol::fuzz::run(argc, argv,
                         {.samples = wsol::sample_dictionaries(),
                          .words = {"(",
                                    "t",
                                    "R",
                                    "b",
                                    "Q",
                                    "]",
                                    "}",
                                    "a",
                                    "e",
                                    "s",
                                    "u",
                                    ".",
                                    "N",
                                    "h\x01",
                                    "h\x09",
                                    "q\x01",
                                    "\x85",
                                    "\x87",
                                    "\x93",
                                    "\x94",
                                    "\x88",
                                    "J\xff\xff\xff\x0f",
                                    "M\xff\xff",
                                    "\x8a\x08",
                                    "cos\nsystem\n",
                                    "keys",
                                    "f2",
                                    "i8"},
                          .read = wsol::read_dictionary,
                          .file_name = "input.npy"});
}
