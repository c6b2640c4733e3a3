#pragma once

#include "codegen/cpu/vectorizer/gang_builder.h"
#include "codegen/cpu/vectorizer/serial_blocks.h"

namespace moorea::cpu {

/// Makes the function that does for a whole gang what the analysed one does for an item.
///
/// It has the same parameters, which take the values of the gang's first item, and it calls the barrier once where the
/// items would each. Expects no alloca.
llvm::Function* widenFunction(const ShapeAnalysis& shapes, WideningOptions options);

/// Any instruction but a phi, a terminator, or a load or store that widenAccess() takes.
void widenInstruction(GangBuilder& builder, llvm::Instruction& instruction);

/// One vector of an integer division or remainder. Null where the same instruction on vectors is safe and no slower.
llvm::Value* widenDivision(GangBuilder& builder, const llvm::Instruction& division, unsigned index);

/// For a call that isSubGroupCall() accepts. Each of the gang's runs must be a whole vector.
void widenSubGroupCall(GangBuilder& builder, const llvm::Instruction& call);

/// Runs an instruction for one active lane after another, in place. Serves any instruction.
void runLaneByLane(GangBuilder& builder, llvm::Instruction& instruction);

/// Runs the serial part of a SerialBlock for one active item after another.
void runItemByItem(GangBuilder& builder, const SerialBlock& block);

/// Combines the items' operands of an atomic on one address, and applies it once. Returns false if it cannot.
bool combineAtomic(GangBuilder& builder, llvm::AtomicRMWInst& atomic);

}  // namespace moorea::cpu
