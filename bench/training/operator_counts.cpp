#include "operator_counts.hpp"

#include <ATen/ATen.h>
#include <ATen/record_function.h>

#include <set>
#include <string_view>

namespace wsol {
namespace {

// LibTorch takes plain functions as callbacks, so their state is here.
OperatorCounts counted;
thread_local int depth = 0;

bool is_operator(std::string_view name) { return name.starts_with("aten::") || name.starts_with("c10d::"); }

bool only_allocates_or_views(const at::RecordFunction& call) {
  static const std::set<std::string_view> names{"aten::alias",     "aten::as_strided",    "aten::detach",
                                                "aten::empty",     "aten::empty_like",    "aten::expand",
                                                "aten::flatten",   "aten::narrow",        "aten::new_empty",
                                                "aten::permute",   "aten::reshape",       "aten::select",
                                                "aten::slice",     "aten::split",         "aten::t",
                                                "aten::transpose", "aten::unsqueeze",     "aten::view",
                                                "aten::squeeze",   "aten::empty_strided", "aten::new_empty_strided"};
  return names.contains(call.name());
}

/// These often change nothing. When they do, they call another operator, which is the one that is counted.
bool may_do_nothing(std::string_view name) { return name == "aten::to" || name == "aten::contiguous"; }

/// The last tensor among a collective's arguments is the one that is sent.
std::int64_t bytes_sent(const at::RecordFunction& call) {
  at::Tensor sent;
  for (const auto& argument : call.inputs()) {
    if (argument.isTensorList()) sent = argument.toTensorList().get(0);
    if (argument.isTensor() && argument.toTensor().defined()) sent = argument.toTensor();
  }
  return static_cast<std::int64_t>(sent.nbytes());
}

std::unique_ptr<at::ObserverContext> on_entry(const at::RecordFunction& call) {
  const std::string_view name = call.name();
  if (!is_operator(name) || may_do_nothing(name) || depth++ > 0) return nullptr;
  if (name.starts_with("c10d::")) {
    ++counted.collectives;
    counted.bytes += bytes_sent(call);
  } else if (!only_allocates_or_views(call)) {
    ++counted.operators;
  }
  return nullptr;
}

void on_return(const at::RecordFunction& call, at::ObserverContext* /*context*/) {
  if (is_operator(call.name()) && !may_do_nothing(call.name())) --depth;
}

}  // namespace

OperatorCounts count_operators(const std::function<void()>& work) {
  counted = {};
  const auto callback = at::addThreadLocalCallback(at::RecordFunctionCallback(on_entry, on_return).needsInputs(true));
  work();
  at::removeCallback(callback);
  return counted;
}

}  // namespace wsol
