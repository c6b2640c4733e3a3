// Code learns an address only from the program counter: s_getpc_b64 and an added constant give a function, a distant
// label, or the table entry that holds a function's address.
#include "device/engine/translate/discovery.h"

#include <unordered_set>

#include "device/engine/isa/decoder.h"

namespace moorea::engine {
namespace {

class Explorer {
 public:
  explicit Explorer(const Code& code) : code_(code) {}

  std::map<CodeOffset, bool> explore(CodeOffset entry) {
    reach(entry, false);
    while (!pending_.empty()) {
      const CodeOffset start = pending_.back();
      pending_.pop_back();
      programCounters_.clear();
      for (CodeOffset offset = start; seen_.insert(offset).second;) {
        const Instruction instruction = code_.instructionAt(offset);
        if (!visit(offset, instruction)) break;
        offset += instruction.size;
      }
    }
    return std::move(blocks_);
  }

 private:
  void reach(CodeOffset offset, bool byAddress) {
    blocks_[offset] |= byAddress;
    pending_.push_back(offset);
  }

  void noteAddress(i64 offset) {
    if (!code_.isText(offset) && offset >= 0 && fitsWithin(offset, sizeof(Address), code_.image.size())) {
      offset = loadAs<Address>(&code_.image[offset]) - code_.addressOf(0);
    }
    if (code_.isText(offset)) reach(offset, true);
  }

  /// Returns whether the next instruction can follow.
  bool visit(CodeOffset offset, const Instruction& instruction) {
    const std::string_view name = instruction.mnemonic;
    if (!name.starts_with("s_")) return !name.empty();
    const CodeOffset next = offset + instruction.size;
    if (name == "s_branch" || name == "s_call_b64" || name.starts_with("s_cbranch_")) {
      reach(code_.branchTarget(offset, instruction), false);
    }
    if (name == "s_swappc_b64" || name == "s_call_b64") reach(next, true);
    if (name == "s_getpc_b64") programCounters_[instruction.result] = next;
    if (name == "s_add_u32" || name == "s_sub_u32") {
      const auto counter = programCounters_.find(instruction.sources[0]);
      const u16 source = instruction.sources[1];
      const i64 distance =
          source == code::kLiteral ? static_cast<i32>(instruction.literal) : source - code::kFirstInteger;
      if (counter != programCounters_.end())
        noteAddress(counter->second + (name == "s_add_u32" ? distance : -distance));
    }
    return name != "s_branch" && name != "s_setpc_b64" && !name.starts_with("s_endpgm");
  }

  const Code& code_;
  std::map<CodeOffset, bool> blocks_;
  std::vector<CodeOffset> pending_;
  std::unordered_set<CodeOffset> seen_;
  std::map<u16, CodeOffset> programCounters_;
};

}  // namespace

Instruction Code::instructionAt(CodeOffset offset) const {
  return isText(offset) ? decode(generation, image.subspan(offset, textEnd - offset)) : Instruction();
}

CodeOffset Code::branchTarget(CodeOffset offset, const Instruction& branch) const {
  const i64 target = i64{offset} + 4 + 4 * i64{branch.immediate};
  return isText(target) ? target : textEnd;
}

std::map<CodeOffset, bool> findBlocks(const Code& code, CodeOffset entry) { return Explorer(code).explore(entry); }

}  // namespace moorea::engine
