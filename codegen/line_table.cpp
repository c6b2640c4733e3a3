#include "codegen/line_table.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "device/abi/byte_io.h"

namespace moorea {
namespace {

using LineTable = llvm::DWARFDebugLine::LineTable;

SourceFile fileAt(const LineTable& table, uint16_t index) {
  constexpr auto kKind = llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath;
  std::string name;
  table.getFileNameByIndex(index, "", kKind, name);
  return {llvm::sys::path::remove_leading_dotslash(name).str(),
          llvm::dwarf::toString(table.Prologue.getFileNameEntry(index).Source, "")};
}

void addRows(const LineTable& table, ProgramInfo& info) {
  llvm::DenseMap<uint32_t, uint32_t> files;
  for (const llvm::DWARFDebugLine::Row& row : table.Rows) {
    // Code that the optimiser made of several lines has none, and is counted with the line before it.
    if (row.Line == 0 && !row.EndSequence) continue;
    const auto [file, isNew] = files.try_emplace(row.File);
    if (isNew) {
      SourceFile source = fileAt(table, row.File);
      file->second = std::ranges::find(info.sourceFiles, source) - info.sourceFiles.begin();
      if (file->second == info.sourceFiles.size()) info.sourceFiles.push_back(std::move(source));
    }
    if (!info.lines.empty() && info.lines.back().address == row.Address.Address && info.lines.back().line != 0)
      info.lines.pop_back();
    info.lines.push_back({static_cast<uint32_t>(row.Address.Address), file->second, row.EndSequence ? 0 : row.Line});
  }
}

}  // namespace

void readLineTable(ByteView image, ProgramInfo& info) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({textOf(image), "image"}));
  const auto dwarf = llvm::DWARFContext::create(*file);
  for (const auto& unit : dwarf->compile_units())
    if (const LineTable* table = dwarf->getLineTableForUnit(unit.get())) addRows(*table, info);
  // Where one function's code ends and the next one's starts, the start comes last.
  std::ranges::sort(info.lines, {}, [](const LineEntry& entry) { return std::pair(entry.address, entry.line); });
}

}  // namespace moorea
