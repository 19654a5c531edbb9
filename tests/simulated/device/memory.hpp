#pragma once

#include <ATen/core/Tensor.h>

#include <string>

/// The device's memory is the host's, under an address that crashes whoever follows it. WSOL_SIMULATED_MEGABYTES limits
/// it. Pinned pages are protected while a copy may be using them.
namespace wsol::simulated {

enum class Use { read, write };

c10::Allocator* device_allocator();
c10::Allocator* pinned_allocator();
bool is_pinned(const void* address);

/// A CPU tensor over the same memory. Counts as a use by `user` on the current stream, and throws if that use races.
at::Tensor on_host(const at::Tensor& tensor, Use use, const std::string& user);
/// Makes the memory of a new CPU tensor the device's, written on the current stream.
at::Tensor adopt(const at::Tensor& host);
/// A tensor over the memory of `tensor`, laid out as `like`.
at::Tensor view_like(const at::Tensor& tensor, const at::Tensor& like);
/// Gives `tensor` the shape and the memory that an operator left its host twin with.
void follow_resize(const at::Tensor& tensor, const at::Tensor& twin);

/// Freeing memory that another stream may still use ends the process, unless this was called.
void record_stream(const c10::DataPtr& data, c10::Stream stream);

/// As CUDA's copy_, in any direction.
at::Tensor& copy(at::Tensor& to, const at::Tensor& from, bool non_blocking);
/// Opens the pinned pages whose copies the host has waited for.
void release_finished_copies();

}  // namespace wsol::simulated
