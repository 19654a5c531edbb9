#include "wsol/core/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"

namespace wsol {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError("cannot create the folder {}: {}", folder, error.message());
  descriptor_ = ::open((folder / file_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw InputError("cannot write in {}: {}", folder, std::strerror(errno));
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) {
    ::close(descriptor_);
    throw InputError("another job is writing {}; wait for it, or choose another --experiment_name", folder);
  }
  log::warn("{} cannot be locked ({}); see that no other job writes it", folder, std::strerror(errno));
}

FolderLock::~FolderLock() { ::close(descriptor_); }

}  // namespace wsol
