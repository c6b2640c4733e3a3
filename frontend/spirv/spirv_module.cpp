#include "frontend/spirv/spirv_module.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "device/abi/error.h"

namespace moorea::spirv {
namespace {

// Runs a function of SPIRV-Tools that takes a context and gives a diagnostic.
template <class Call>
void check(Call call) {
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_4),
                                                                      spvContextDestroy);
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = call(context.get(), &diagnostic);
  const std::string reason = diagnostic ? diagnostic->error : "it is malformed";
  spvDiagnosticDestroy(diagnostic);
  require(result == SPV_SUCCESS, CL_INVALID_VALUE,
          "invalid SPIR-V: ", reason.substr(0, reason.find_last_not_of('\n') + 1));
}

}  // namespace

Module::Module(std::string_view bytes) {
  require(!bytes.empty() && bytes.size() % sizeof(uint32_t) == 0, CL_INVALID_VALUE,
          "invalid SPIR-V: its size is not a whole number of words");
  Words input(bytes.size() / sizeof(uint32_t));
  std::memcpy(input.data(), bytes.data(), bytes.size());

  const auto onHeader = [](void* self, spv_endianness_t, uint32_t, uint32_t version, uint32_t, uint32_t bound,
                           uint32_t) {
    static_cast<Module*>(self)->version_ = version;
    static_cast<Module*>(self)->bound_ = bound;
    return SPV_SUCCESS;
  };
  const auto onInstruction = [](void* self, const spv_parsed_instruction_t* parsed) {
    Module& module = *static_cast<Module*>(self);
    const uint32_t* operands = parsed->words + 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    Instruction instruction{static_cast<spv::Op>(parsed->opcode), parsed->type_id, parsed->result_id,
                            Words(operands, parsed->words + parsed->num_words)};
    if (instruction.result) module.define(instruction);
    const bool isCode = !module.code.empty() || instruction.op == spv::OpFunction;
    (isCode ? module.code : module.declarations).push_back(std::move(instruction));
    return SPV_SUCCESS;
  };
  check([&](spv_context context, spv_diagnostic* diagnostic) {
    return spvBinaryParse(context, this, input.data(), input.size(), onHeader, onInstruction, diagnostic);
  });
}

void Module::validate() const {
  const Words all = words();
  check([&](spv_context context, spv_diagnostic* diagnostic) {
    return spvValidateBinary(context, all.data(), all.size(), diagnostic);
  });
  const auto model = std::ranges::find(declarations, spv::OpMemoryModel, &Instruction::op);
  require(
      model != declarations.end() && model->operands == Words{spv::AddressingModelPhysical64, spv::MemoryModelOpenCL},
      CL_INVALID_VALUE, "the SPIR-V is not for OpenCL with 64-bit addresses");
}

Words Module::words() const {
  Words all{spv::MagicNumber, version_, 0, bound_, 0};
  for (const std::vector<Instruction>* section : {&declarations, &code})
    for (const Instruction& instruction : *section) {
      const size_t start = all.size();
      all.push_back(instruction.op);
      if (instruction.type) all.push_back(instruction.type);
      if (instruction.result) all.push_back(instruction.result);
      all.insert(all.end(), instruction.operands.begin(), instruction.operands.end());
      all[start] |= (all.size() - start) << spv::WordCountShift;
    }
  return all;
}

const Instruction& Module::definition(Id id) const {
  const auto found = definitions_.find(id);
  require(found != definitions_.end(), CL_INVALID_VALUE, "invalid SPIR-V: ID ", id, " is not defined");
  return found->second;
}

Id Module::define(Instruction& instruction) {
  if (!instruction.result) instruction.result = bound_++;
  definitions_.try_emplace(instruction.result, instruction);
  return instruction.result;
}

Id Module::declare(spv::Op op, Id type, const Words& operands) {
  for (const Instruction& known : declarations)
    if (known.op == op && known.type == type && known.operands == operands) return known.result;
  return define(declarations.emplace_back(Instruction{op, type, 0, operands}));
}

}  // namespace moorea::spirv
