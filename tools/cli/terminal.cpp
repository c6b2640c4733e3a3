#include "tools/cli/terminal.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "device/abi/byte_io.h"
#include "device/abi/environment.h"
#include "device/abi/error.h"
#include "device/abi/file.h"

namespace moorea::cli {
namespace {

size_t widthOf(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// Opening /dev/stderr again would empty a file that it is redirected to.
int standardStreamAt(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  return path == kStandardError ? STDERR_FILENO : -1;
}

int styledStream = STDOUT_FILENO;

}  // namespace

void chooseColourFor(const std::string& path) { styledStream = standardStreamAt(path); }

std::string styled(std::string_view text, Style style) {
  const bool colour = isatty(styledStream) && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
  constexpr std::string_view kCodes[] = {"", "1", "2", "32", "1;31"};
  if (!colour || style == Style::Plain || text.empty()) return std::string(text);
  return concat("\033[", kCodes[static_cast<size_t>(style)], 'm', text, "\033[0m");
}

void writeOutput(std::string_view content, const std::string& path) {
  const bool isStandard = standardStreamAt(path) >= 0;
  const Descriptor file(isStandard ? dup(standardStreamAt(path)) : creat(path.c_str(), 0666));
  if (!file || !writeAll(file, bytesOfText(content)))
    fail(CL_INVALID_VALUE, "cannot write ", isStandard ? "the output" : path, ": ",
         std::generic_category().message(errno));
}

void complain(std::string_view reason) { std::fputs(concat("moorea: ", reason, '\n').c_str(), stderr); }

void Table::addHeadings(const std::vector<std::string>& headings) {
  std::vector<Cell>& row = rows_.emplace_back();
  for (const std::string& heading : headings) row.emplace_back(heading, Style::Faint);
}

std::string Table::text(size_t indent) const {
  std::vector<size_t> widths;
  for (const std::vector<Cell>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], widthOf(row[column].text));
  }
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    std::string line(indent, ' ');
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string gap(widths[column] - widthOf(row[column].text), ' ');
      const std::string cell = styled(row[column].text, row[column].style);
      const bool toRight = alignments_[std::min(column, alignments_.size() - 1)] == 'r';
      line += toRight ? concat(gap, cell, "  ") : concat(cell, gap, "  ");
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace moorea::cli
