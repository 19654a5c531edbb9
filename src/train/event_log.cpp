// An event file is a series of records: a length, its CRC, a protocol buffer of TensorFlow's type Event, and its CRC.
// The four wire types below are all that it takes, so this spares the programs a dependency on protobuf's compiler.
#include "wsol/train/event_log.hpp"

#include <bit>
#include <boost/crc.hpp>
#include <chrono>
#include <cstring>

#include "wsol/core/error.hpp"
#include "wsol/images/image.hpp"

namespace wsol {
namespace {

constexpr std::string_view event_file_start = "events.out.tfevents.";
constexpr std::string_view event_file_end = ".wsol_dist";

/// The numbers of the fields that are used, from event.proto and summary.proto.
namespace field {
constexpr int wall_time = 1, step = 2, file_version = 3, summary = 5, session_log = 7;  // Event
constexpr int status = 1;                                                               // SessionLog
constexpr int value = 1;                                                                // Summary
constexpr int tag = 1, simple_value = 2, image = 4;                                     // Summary.Value
constexpr int height = 1, width = 2, colorspace = 3, encoded_image = 4;                 // Summary.Image
}  // namespace field

enum class Wire { varint = 0, fixed64 = 1, bytes = 2, fixed32 = 5 };

std::string little_endian(auto number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

std::string key(int number, Wire wire) { return varint((8 * number) + static_cast<int>(wire)); }
std::string integer_field(int number, std::int64_t value) { return key(number, Wire::varint) + varint(value); }
std::string bytes_field(int number, const std::string& bytes) {
  return key(number, Wire::bytes) + varint(bytes.size()) + bytes;
}

std::string masked_crc(std::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> castagnoli;
  castagnoli.process_bytes(bytes.data(), bytes.size());
  const std::uint32_t crc = castagnoli.checksum();
  return little_endian(std::rotr(crc, 15) + std::uint32_t{0xA282EAD8});
}

std::string event_record(double unix_time, std::int64_t step, const std::string& content) {
  const auto event =
      key(field::wall_time, Wire::fixed64) + little_endian(unix_time) + integer_field(field::step, step) + content;
  const auto length = little_endian(std::uint64_t{event.size()});
  return length + masked_crc(length) + event + masked_crc(event);
}

std::string summary_of(const EventLog::Entry& entry) {
  std::string values;
  const auto add = [&](const std::string& tag, const std::string& content) {
    values += bytes_field(field::value, bytes_field(field::tag, tag) + content);
  };
  for (const auto& [tag, value] : entry.scalars) {
    add(tag, key(field::simple_value, Wire::fixed32) + little_endian(static_cast<float>(value)));
  }
  for (const auto& [tag, png] : entry.png_images) {
    constexpr int rgb = 3;
    const auto size = read_image_size(png, tag);
    add(tag,
        bytes_field(field::image, integer_field(field::height, size.height) + integer_field(field::width, size.width) +
                                      integer_field(field::colorspace, rgb) + bytes_field(field::encoded_image, png)));
  }
  return bytes_field(field::summary, values);
}

/// Of an event that event_record made.
bool comes_after(std::string_view event, EventLog::Start start) {
  std::size_t at = 1 + sizeof(double) + 1;
  std::int64_t step = 0;
  for (int shift = 0; at < event.size() && shift < 63; shift += 7) {
    const auto byte = static_cast<unsigned char>(event[at++]);
    step |= std::int64_t{byte & 0x7F} << shift;
    if (byte < 0x80) break;
  }
  const auto content = event.substr(std::min(at, event.size()));
  if (!content.starts_with(key(field::summary, Wire::bytes))) return false;
  constexpr std::size_t reach_of_first_tag = 16;
  const bool is_validation = content.substr(0, reach_of_first_tag).find("val/") != std::string_view::npos;
  return step > start.steps_done || (step == start.steps_done && is_validation && !start.has_validated);
}

/// How much of a file is whole records from before `start`. A job that was killed may have left half of one.
std::size_t length_to_keep(std::string_view file, EventLog::Start start) {
  constexpr std::size_t header = 12;
  constexpr std::size_t footer = 4;
  std::size_t kept = 0;
  while (file.size() - kept >= header + footer) {
    std::uint64_t length = 0;
    std::memcpy(&length, &file[kept], sizeof length);
    if (length > file.size() - kept - header - footer) break;
    const auto event = file.substr(kept + header, length);
    if (file.substr(kept + header + length, footer) != masked_crc(event) || comes_after(event, start)) break;
    kept += header + length + footer;
  }
  return kept;
}

}  // namespace

EventLog::EventLog(const fs::path& folder, Start start) {
  // TensorBoard reads files in the order of their names.
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!is_own_file(entry.path().filename())) continue;
    fs::resize_file(entry, length_to_keep(read_file(entry), start));
    path_ = std::max(path_, entry.path());
  }
  const auto last_name = path_.filename().string();
  const auto number = path_.empty() ? 1 : std::strtol(&last_name[event_file_start.size()], nullptr, 10) + 1;
  path_ = folder / fmt::format("{}{:05}{}", event_file_start, number, event_file_end);
  file_.open(path_, std::ios::binary);
  // The start of a session makes a TensorBoard that is already watching forget the steps that were cut.
  constexpr int session_start = 1;
  append(event_record(unix_time_now(), 0, bytes_field(field::file_version, "brain.Event:2")) +
         event_record(unix_time_now(), start.steps_done + 1,
                      bytes_field(field::session_log, integer_field(field::status, session_start))));
}

void EventLog::write(const std::vector<Entry>& entries) {
  std::string records;
  for (const auto& entry : entries) records += event_record(entry.unix_time, entry.step, summary_of(entry));
  append(records);
}

void EventLog::append(const std::string& records) {
  if (!(file_ << records << std::flush)) throw Error("cannot write {}: {}", path_, std::strerror(errno));
}

bool EventLog::is_own_file(const std::string& name) {
  return name.starts_with(event_file_start) && name.ends_with(event_file_end);
}

double unix_time_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace wsol
