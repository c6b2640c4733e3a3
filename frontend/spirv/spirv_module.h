#pragma once

#include <map>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace moorea::spirv {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0;  ///< This and the result are zero if the instruction has none.
  Id result = 0;
  Words operands;

  /// The literal string that starts at an operand.
  std::string_view textAt(size_t operand) const { return reinterpret_cast<const char*>(&operands.at(operand)); }
};

/// A SPIR-V module in a form that can be edited. Every failure is thrown as CL_INVALID_VALUE.
class Module {
 public:
  /// Checks only that `bytes` is a sequence of well-formed instructions.
  explicit Module(std::string_view bytes);

  /// Throws, with the validator's reason, unless this is a valid OpenCL module of a version up to 1.4.
  void validate() const;
  Words words() const;

  /// As the instruction was when it was read or added.
  const Instruction& definition(Id id) const;
  const Instruction& typeOf(Id value) const { return definition(definition(value).type); }

  /// Gives `instruction` a result if it has none, and makes it known to definition().
  Id define(Instruction& instruction);
  /// Finds a type or constant, or adds it.
  Id declare(spv::Op op, Id type, const Words& operands);

  std::vector<Instruction> declarations;  ///< All before the first function.
  std::vector<Instruction> code;

 private:
  uint32_t version_ = 0;
  Id bound_ = 0;
  std::map<Id, Instruction> definitions_;
};

}  // namespace moorea::spirv
