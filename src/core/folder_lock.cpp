#include "wsol/core/folder_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>

#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"

namespace wsol {
namespace {

constexpr std::chrono::seconds heartbeat_period{3};
constexpr std::chrono::seconds longest_silence{10};

/// What the lock's file holds, as one line. It is empty once the lock has been released.
struct Heartbeat {
  std::string host;
  std::int64_t process = 0;
  std::int64_t count = 0;

  bool operator==(const Heartbeat&) const = default;
};

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Opens the file each time, since NFS shows another node's writes only then.
Heartbeat read_heartbeat(const std::filesystem::path& file) {
  Heartbeat beat;
  std::ifstream(file) >> beat.host >> beat.process >> beat.count;
  return beat;
}

/// A failure, as on a full disk, leaves the kernel's lock to do the work.
void write_heartbeat(int descriptor, const Heartbeat& beat) {
  const auto line = fmt::format("{} {} {}\n", beat.host, beat.process, beat.count);
  if (::pwrite(descriptor, line.data(), line.size(), 0) > 0) ::fdatasync(descriptor);
}

void beat_until_stopped(const std::stop_token& stop, int descriptor, Heartbeat beat) {
  std::mutex mutex;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  while (!stopped.wait_for(lock, stop, heartbeat_period, [&] { return stop.stop_requested(); })) {
    ++beat.count;
    write_heartbeat(descriptor, beat);
  }
}

/// Watches for a change, since the nodes' clocks may disagree.
bool is_beating(const std::filesystem::path& file, const Heartbeat& first) {
  const auto deadline = std::chrono::steady_clock::now() + longest_silence;
  while (std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    if (const auto latest = read_heartbeat(file); latest != first) return !latest.host.empty();
  }
  return false;
}

/// Returns 0, or the error's number. An fcntl lock, because flock on GPFS excludes only the processes of one node. It
/// belongs to the open file and not to the process, so reading the file does not release it.
int lock_file(int descriptor) {
  struct flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return ::fcntl(descriptor, F_OFD_SETLK, &whole_file) == 0 ? 0 : errno;
}

bool is_locked(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct flock whole_file{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool is_held = ::fcntl(descriptor, F_OFD_GETLK, &whole_file) == 0 && whole_file.l_type != F_UNLCK;
  ::close(descriptor);
  return is_held;
}

void clear_heartbeat(int descriptor) {
  if (::ftruncate(descriptor, 0) == 0) ::fdatasync(descriptor);
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError("cannot create the folder {}: {}", folder, error.message());
  descriptor_ = ::open((folder / file_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw InputError("cannot write in {}: {}", folder, std::strerror(errno));
  try {
    acquire(folder);
    const Heartbeat own{host_name(), ::getpid()};
    write_heartbeat(descriptor_, own);
    heartbeat_ = std::jthread(beat_until_stopped, descriptor_, own);
  } catch (...) {
    ::close(descriptor_);
    throw;
  }
}

void FolderLock::acquire(const std::filesystem::path& folder) const {
  const int error = lock_file(descriptor_);
  const auto holder = read_heartbeat(folder / file_name);
  const bool needs_no_watching = holder.host.empty() || (error == 0 && holder.host == host_name());
  if (error == EWOULDBLOCK || error == EACCES || (!needs_no_watching && is_beating(folder / file_name, holder))) {
    throw InputError("another job is writing {}{}; wait for it, or name another folder", folder,
                     holder.host.empty() ? "" : fmt::format(" (process {} on {})", holder.process, holder.host));
  }
  if (error != 0) {
    log::warn("{} cannot be locked ({}); see that no other job starts on it at the same moment", folder,
              std::strerror(error));
  }
}

std::optional<std::string> FolderLock::holder_of(const std::filesystem::path& folder) {
  const auto file = folder / file_name;
  const auto holder = read_heartbeat(file);
  if (holder.host.empty()) return std::nullopt;
  std::error_code gone;
  const auto silence = std::filesystem::file_time_type::clock::now() - std::filesystem::last_write_time(file, gone);
  const bool has_died_here =
      holder.host == host_name() && ::kill(static_cast<pid_t>(holder.process), 0) != 0 && errno == ESRCH;
  if (gone || has_died_here || (silence > std::chrono::minutes(1) && !is_locked(file))) return std::nullopt;
  return fmt::format("process {} on {}", holder.process, holder.host);
}

FolderLock::~FolderLock() {
  heartbeat_ = {};
  clear_heartbeat(descriptor_);
  ::close(descriptor_);
}

}  // namespace wsol
