#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <vector>

#include "wsol/metrics/resize.hpp"
#include "wsol/metrics/types.hpp"

/// The module wsol_dist._native. Its interface is in ../wsol_dist/_native.pyi.
namespace wsol::python {

namespace nb = nanobind;

template <typename Value, int Axes>
using InputArray = nb::ndarray<const Value, nb::ndim<Axes>, nb::c_contig, nb::device::cpu>;
template <typename Value, int Axes>
using OutputArray = nb::ndarray<Value, nb::ndim<Axes>, nb::c_contig, nb::device::cpu>;
using Corners = std::array<int, 4>;
using ReleasesGil = nb::call_guard<nb::gil_scoped_release>;

inline auto values_of(const auto& array) { return std::span(array.data(), array.size()); }

inline GridSize size_of(const auto& array) {
  return {static_cast<int>(array.shape(0)), static_cast<int>(array.shape(1))};
}

inline std::vector<Box> boxes_of(const std::vector<Corners>& corners) {
  std::vector<Box> boxes;
  boxes.reserve(corners.size());
  for (const auto& [x0, y0, x1, y1] : corners) boxes.push_back({x0, y0, x1, y1});
  return boxes;
}

inline nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_evaluator(nb::module_& module);
void bind_lists(nb::module_& module);
void bind_reference(nb::module_& module);
void bind_results(nb::module_& module);

}  // namespace wsol::python
