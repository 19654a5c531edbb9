#include "wsol/models/weights.hpp"

#include <ATen/ATen.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

const std::map<std::string, at::ScalarType> stored_types{
    {"F64", at::kDouble}, {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}, {"I64", at::kLong},
    {"I32", at::kInt},    {"I16", at::kShort}, {"I8", at::kChar},  {"U8", at::kByte},       {"BOOL", at::kBool}};

bool is_of_kind(const StoredTensor& stored, const at::Tensor& like) {
  const auto type = stored_types.find(stored.dtype);
  return type != stored_types.end() && at::isFloatingType(type->second) == like.is_floating_point();
}

at::Tensor to_tensor(const StoredTensor& stored) {
  auto tensor = at::empty(stored.shape, stored_types.at(stored.dtype));
  std::memcpy(tensor.data_ptr(), stored.bytes.data(), stored.bytes.size());  // They may not be aligned.
  return tensor;
}

std::string list_faults(const std::map<std::string, std::vector<std::string>>& faults) {
  constexpr std::size_t most_shown = 12;
  std::string text;
  for (const auto& [kind, names] : faults) {
    const auto shown = std::span(names).first(std::min(names.size(), most_shown));
    text += fmt::format("\n  {} {}: {}{}", names.size(), kind, fmt::join(shown, ", "),
                        names.size() > most_shown ? ", ..." : "");
  }
  return text;
}

}  // namespace

void store_weights(const Weights& weights, Safetensors& file, const std::string& prefix) {
  for (const auto& weight : weights) {
    const auto host = std::make_shared<at::Tensor>(weight.value.detach().cpu().contiguous());
    const auto type =
        std::ranges::find(stored_types, host->scalar_type(), [](const auto& item) { return item.second; });
    if (type == stored_types.end())
      throw InputError("a checkpoint cannot hold {}, which is {}", weight.name, c10::toString(host->scalar_type()));
    file.tensors[prefix + weight.name] = {
        type->first, host->sizes().vec(), {static_cast<const char*>(host->const_data_ptr()), host->nbytes()}};
    file.owners.push_back(host);
  }
}

void load_weights(const Weights& weights, const Safetensors& file, const std::string& prefix,
                  const std::vector<std::string>& ignored) {
  std::map<std::string, std::vector<std::string>> faults;
  std::set<std::string> wanted;
  for (const auto& weight : weights) {
    const auto name = prefix + weight.name;
    wanted.insert(name);
    const auto found = file.tensors.find(name);
    if (found == file.tensors.end()) {
      faults["missing"].push_back(name);
    } else if (found->second.shape != weight.value.sizes()) {
      faults["of the wrong shape"].push_back(
          fmt::format("{} is {} for {}", name, found->second.shape, weight.value.sizes().vec()));
    } else if (!is_of_kind(found->second, weight.value)) {
      faults[weight.value.is_floating_point() ? "not floating-point" : "not whole numbers"].push_back(name);
    } else if (const auto value = to_tensor(found->second); !value.isfinite().all().item<bool>()) {
      faults["not finite"].push_back(name);
    } else {
      weight.value.detach().copy_(value);
    }
  }
  for (const auto& name : std::views::keys(file.tensors)) {
    const auto is_under = [&](const std::string& start) { return name.starts_with(prefix + start); };
    if (is_under("") && !wanted.contains(name) && !name.ends_with(".num_batches_tracked") &&
        std::ranges::none_of(ignored, is_under)) {
      faults["left over"].push_back(name);
    }
  }
  if (!faults.empty())
    throw InputError("the tensors of {} do not fit this network:{}", file.origin, list_faults(faults));
}

}  // namespace wsol
