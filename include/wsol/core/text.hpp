#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wsol {

/// Without surrounding white space.
std::string_view trim(std::string_view text);

/// With ASCII letters in lower case.
std::string lowercase(std::string_view text);

/// The trimmed, non-empty pieces between any of the `separators`.
std::vector<std::string> split_words(std::string_view text, std::string_view separators = " \t,");

/// The finite number that is all of `text`, if it is one.
std::optional<double> parse_number(std::string_view text);

/// "; did you mean X?" for the candidate that `word` is a likely misspelling of, or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates, std::string_view prefix = "");

/// Aligned columns under a rule. The first row is the header.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

/// One CSV line, with its newline. A field that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_line(const std::vector<std::string>& fields);

}  // namespace wsol
