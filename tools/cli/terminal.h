#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace moorea::cli {

enum class Style : uint8_t { Plain, Heading, Faint, Good, Bad };

constexpr const char* kStandardError = "/dev/stderr";

/// Says where styled text is going, if not to standard output. `path` is as for writeOutput().
void chooseColourFor(const std::string& path);

/// `text` in colour, if it is going to a terminal and NO_COLOR is not set.
std::string styled(std::string_view text, Style style);

/// Writes to the file at `path`, or to standard output for "-". Throws if not all of it could be written.
void writeOutput(std::string_view content, const std::string& path = "-");

/// Prints a line on standard error.
void complain(std::string_view reason);

struct Cell {
  Cell(std::string text = "", Style style = Style::Plain) : text(std::move(text)), style(style) {}
  Cell(const char* text, Style style = Style::Plain) : text(text), style(style) {}
  Cell(uint64_t number, Style style = Style::Plain) : text(std::to_string(number)), style(style) {}

  std::string text;
  Style style;
};

/// Rows whose cells line up.
class Table {
 public:
  /// `alignments` has an 'l' or an 'r' for each column, and its last letter goes for any further columns.
  explicit Table(std::string alignments) : alignments_(std::move(alignments)) {}

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  void addHeadings(const std::vector<std::string>& headings);
  std::string text(size_t indent = 2) const;

 private:
  std::string alignments_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace moorea::cli
