#include "wsol/dist/rendezvous.hpp"

#include <unistd.h>

#include <array>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

namespace wsol {

c10::intrusive_ptr<c10d::Store> open_rendezvous(const Communicator& group) {
  std::array<char, 256> own_host{};
  ::gethostname(own_host.data(), own_host.size() - 1);
  const auto root_host = group.broadcast(std::string(own_host.data()));
  const auto address = root_host == own_host.data() ? "127.0.0.1" : root_host;

  c10d::TCPStoreOptions options;
  options.port = 0;
  options.isServer = group.is_root();
  options.waitWorkers = false;
  options.useLibUV = false;
  c10::intrusive_ptr<c10d::TCPStore> store;
  group.on_root([&] {
    store = c10::make_intrusive<c10d::TCPStore>(address, options);
    options.port = store->getPort();
  });
  group.broadcast(std::as_writable_bytes(std::span(&options.port, 1)));
  group.together([&] {
    if (!store) store = c10::make_intrusive<c10d::TCPStore>(address, options);
  });
  return store;
}

}  // namespace wsol
