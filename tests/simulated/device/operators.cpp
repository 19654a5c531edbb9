#include "operators.hpp"

#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/ForeachUtils.h>
#include <torch/library.h>

#include "memory.hpp"
#include "models/attention.hpp"
#include "timeline.hpp"

namespace wsol::simulated {
namespace {

using torch::jit::Stack;

c10::IValue map_tensors(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change) {
  if (value.isTensor()) return value.toTensor().defined() ? c10::IValue(change(value.toTensor())) : value;
  if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
  auto list = value.toList().copy();
  for (std::size_t i = 0; i < list.size(); ++i) list.set(i, map_tensors(list.get(i), change));
  return list;
}

/// CUDA's fused optimisers demand this of their lists, and the CPU's do not.
void check_fused_optimiser(const std::string& name, const Stack& arguments) {
  if (name != "aten::_fused_sgd_" && name != "aten::_fused_adamw_") return;
  std::vector<std::vector<at::Tensor>> lists;
  for (int i = 0; i < (name == "aten::_fused_sgd_" ? 3 : 4); ++i) {
    if (!arguments[i].toListRef().empty()) lists.push_back(arguments[i].toTensorVector());
  }
  const std::vector<at::TensorList> views(lists.begin(), lists.end());
  TORCH_CHECK(at::native::check_fast_path_restrictions(views), "simulated GPU: ", name,
              " needs one type, device and layout");
}

/// One call of an operator, on CPU tensors that share the memory of its arguments. Copying out and back would lose what
/// batch norm writes without declaring it.
class HostCall {
 public:
  explicit HostCall(const c10::OperatorHandle& called)
      : called_(called),
        name_(called.schema().name()),
        is_indexing_(name_ == "aten::index" || name_ == "aten::_index_put_impl_"),
        waits_(called.hasTag(at::Tag::data_dependent_output) ||
               (called.hasTag(at::Tag::dynamic_output_shape) && !is_indexing_)) {}

  Stack run(const Stack& arguments) {
    check_fused_optimiser(name_, arguments);
    Stack values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto translate = [&](const at::Tensor& tensor) { return to_host(tensor, called_.schema().arguments()[i]); };
      values.push_back(arguments[i].isDevice() ? at::Device(at::kCPU) : map_tensors(arguments[i], translate));
    }
    if (waits_) wait_for_current_stream(name_);
    called_.callBoxed(&values);
    for (const auto& [tensor, twin] : twins_) follow_resize(tensor, twin);
    for (auto& value : values) value = map_tensors(value, [&](const at::Tensor& result) { return to_device(result); });
    return values;
  }

 private:
  at::Tensor to_host(const at::Tensor& tensor, const c10::Argument& formal) {
    const bool is_written = (formal.alias_info() != nullptr && formal.alias_info()->isWrite()) ||
                            (formal.name().starts_with("running_") && name_.find("backward") == std::string::npos);
    const bool is_index = is_indexing_ && formal.name() == "indices";
    if (is_index && (tensor.is_cpu() || tensor.scalar_type() == at::kBool)) waits_ = true;
    if (!tensor.is_cpu()) {
      return twins_.emplace_back(tensor, on_host(tensor, is_written ? Use::write : Use::read, name_)).second;
    }
    const bool takes_scalars = called_.hasTag(at::Tag::pointwise) || name_ == "aten::fill_" ||
                               name_ == "aten::floor_divide" || name_ == "aten::masked_fill_";
    TORCH_CHECK(is_index || (takes_scalars && tensor.dim() == 0 && !is_written), "simulated GPU: ", name_,
                " expects all tensors on one device, and ", formal.name(), " is on the CPU");
    return tensor;
  }

  at::Tensor to_device(const at::Tensor& result) const {
    for (const auto& [tensor, twin] : twins_) {
      if (result.is_same(twin)) return tensor;
    }
    for (const auto& [tensor, twin] : twins_) {
      if (result.is_alias_of(twin)) return view_like(tensor, result);
    }
    return adopt(result);
  }

  const c10::OperatorHandle& called_;
  const std::string& name_;
  bool is_indexing_;
  bool waits_;
  std::vector<std::pair<at::Tensor, at::Tensor>> twins_;  ///< Each argument on the device, and on the host.
};

void run_on_host(const c10::OperatorHandle& called, Stack* stack) {
  const auto& returns = called.schema().returns();
  if (!returns.empty() && returns[0].alias_info() != nullptr && !returns[0].alias_info()->isWrite()) {
    called.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);  // A view touches no memory.
    return;
  }
  const auto lock = lock_device();
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  const auto arguments = torch::jit::pop(*stack, called.schema().arguments().size());
  std::ranges::move(HostCall(called).run(arguments), std::back_inserter(*stack));
}

constexpr c10::DispatchKeySet cuda_keys(c10::DispatchKey::CUDA);

at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type, std::optional<at::Layout> /*layout*/,
                 std::optional<at::Device> /*device*/, std::optional<bool> /*is_pinned*/,
                 std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(sizes, device_allocator(), cuda_keys, c10::dtype_or_default(type), format);
}

at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides, std::optional<at::ScalarType> type,
                         std::optional<at::Layout> /*layout*/, std::optional<at::Device> /*device*/,
                         std::optional<bool> /*is_pinned*/) {
  return at::detail::empty_strided_generic(sizes, strides, device_allocator(), cuda_keys, c10::dtype_or_default(type));
}

void record_tensor(at::Tensor& tensor, c10::Stream stream) { record_stream(tensor.storage().data_ptr(), stream); }

/// The kernels that the product uses on a CPU. With none of CUDA's to choose from, LibTorch would round in another way.
at::Tensor attention(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values,
                     const std::optional<at::Tensor>& mask, double dropout, bool is_causal, std::optional<double> scale,
                     bool /*groups_queries*/) {
  const bool is_plain = !mask && dropout == 0 && !is_causal && !scale;
  if (is_plain && values.scalar_type() == at::kBFloat16 && at::GradMode::is_enabled()) {
    return attention_by_whole_heads({queries, keys, values});
  }
  return std::get<0>(
      at::_scaled_dot_product_flash_attention_for_cpu(queries, keys, values, dropout, is_causal, mask, scale));
}

torch::Library& library_for(const char* space, c10::DispatchKey key) {
  return *new torch::Library(torch::Library::IMPL, space, key, __FILE__, __LINE__);  // Its kernels end with it.
}

}  // namespace

void install_operators() {
  constexpr auto key = c10::DispatchKey::CUDA;
  const auto boxed = [] { return torch::CppFunction::makeFromBoxedFunction<run_on_host>(); };
  library_for("_", key).fallback(boxed());
  library_for("aten", c10::DispatchKey::AutogradCUDA).impl("scaled_dot_product_attention", attention);
  auto& aten = library_for("aten", key);
  aten.impl("empty.memory_format", empty).impl("empty_strided", empty_strided);
  aten.impl("copy_", copy).impl("record_stream", record_tensor).impl("scaled_dot_product_attention", attention);

  // A composite kernel would win over the fallback, so each operator that has a kernel of its own is named.
  auto& dispatcher = c10::Dispatcher::singleton();
  for (const auto& name : dispatcher.getAllOpNames()) {
    const auto found = dispatcher.findOp(name);
    if (!name.name.starts_with("aten::") || !found->hasSchema() || found->hasKernelForDispatchKey(key)) continue;
    const bool is_convolution = name.name == "aten::convolution" || name.name == "aten::convolution_backward";
    if (is_convolution || found->hasKernelForDispatchKey(c10::DispatchKey::CPU)) {
      aten.impl(c10::toString(name).c_str(), boxed());
    }
  }
}

}  // namespace wsol::simulated
