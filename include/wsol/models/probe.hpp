#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace wsol {

/// Layers pass their input and output through these, so that `wsol_dist check` can compare each layer alone. They
/// return their argument unless a ProbeScope is alive. Put one before every comparison with a threshold, ReLU included.
at::Tensor probe_input(const char* layer, const at::Tensor& input);
at::Tensor probe_output(const char* layer, const at::Tensor& output);

/// While it lives, this thread's probes return what `replace` gives for their argument. One at a time.
class ProbeScope {
 public:
  using Replace = std::function<at::Tensor(const char* layer, const at::Tensor& value, bool is_output)>;

  explicit ProbeScope(Replace replace);
  ProbeScope(const ProbeScope&) = delete;
  ProbeScope& operator=(const ProbeScope&) = delete;
  ~ProbeScope();
};

}  // namespace wsol
