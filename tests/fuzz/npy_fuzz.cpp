#include <stdexcept>

#include "driver.hpp"
#include "eval/npy_bytes.hpp"
#include "wsol/maps/npy.hpp"

int main(int argc, char** argv) {
  using wsol::test::npy_bytes;
  const std::string values(96, '\x3C');
  const auto read = [](const std::filesystem::path& file) {
    wsol::RawMap map;
    wsol::read_npy(file, map);
    if (map.height < 2 || map.width < 2 || map.values.size() != map.pixels()) throw std::logic_error("a wrong shape");
  };
  return wsol::fuzz::run(
      argc, argv,
      {.samples = {npy_bytes("<f8", "3, 4", values), npy_bytes(">f4", "1, 4, 6", values, true, 2),
                   npy_bytes("<f2", "8, 6, 1", values, false, 3), npy_bytes("|u1", "12L, 8L", values, true)},
       .words = {"'shape': (", "'descr': '", "'fortran_order': ", "True", "(", ")", ",", "'", "<i8", ">u2", "|O", "[("},
       .read = read,
       .rounds = 8000});
}
