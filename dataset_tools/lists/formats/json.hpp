#pragma once

#include "formats.hpp"
#include "wsol/core/json.hpp"

/// The formats that are JSON.
namespace wsol::listing {

using Json = nlohmann::json;

inline constexpr std::int64_t max_annotation_json_bytes = std::int64_t{2} << 30;

/// A member as text, or "" if it is absent. Tools write ids and numbers as strings too.
std::string text_of(const Json& object, const char* key);
std::optional<double> number_of(const Json& value);
std::optional<double> number_of(const Json& object, const char* key);

Rows read_coco(const std::string& text, Source& source, Omissions& omissions);

/// Label Studio's own export, which is a list of tasks.
Rows read_label_studio(const Json& tasks, Source& source, Omissions& omissions);

}  // namespace wsol::listing
