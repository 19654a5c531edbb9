#include "wsol/models/probe.hpp"

namespace wsol {
namespace {

thread_local ProbeScope::Replace active_probe;

}  // namespace

at::Tensor probe_input(const char* layer, const at::Tensor& input) {
  return active_probe ? active_probe(layer, input, false) : input;
}

at::Tensor probe_output(const char* layer, const at::Tensor& output) {
  return active_probe ? active_probe(layer, output, true) : output;
}

ProbeScope::ProbeScope(Replace replace) { active_probe = std::move(replace); }

ProbeScope::~ProbeScope() { active_probe = nullptr; }

}  // namespace wsol
