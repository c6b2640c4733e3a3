#pragma once

#include <vector>

#include "codegen/cpu/vectorizer/shape.h"
#include "device/abi/compiler_protocol.h"

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// The shapes of an item function's parameters in such a gang.
std::vector<Shape> parameterShapes(const Gang& gang, const Specialization& known);

/// What decides which gangs suit a kernel.
struct Traits {
  size_t size = 0;  ///< About the instructions that one vector of items takes.

  size_t slowSize = 0;           ///< The part that is gathers, scatters, atomics or calls, where scalar code may win.
  size_t streamingAccesses = 0;  ///< Regular ones, to global memory.
  size_t wideValues = 0;         ///< Of 64 bits, in vectors. Each takes two registers.
  size_t narrowValues = 0;       ///< Of 8 or 16 bits, in vectors. Each fills only part of a register.
  size_t carriedValues = 0;      ///< The most vectors that any loop takes from one round to the next.
  size_t denseAccesses = 0;      ///< Those whose lanes are neighbours.
  size_t distantAccesses = 0;    ///< Those whose lanes lie far apart.
  bool hasHugeOutput = false;
  bool hasLoops = false;
  bool hasRaggedLoops = false;  ///< Items leave them at different times.
  bool hasBarriers = false;
  bool keepsGroupsApart = false;       ///< They have local memory, barriers or sub-groups of their own.
  bool sharesLoadsAcrossRows = false;  ///< A loop loads vectors that do not depend on y.
};

/// `item` is ready for ShapeAnalysis.
Traits traitsOf(llvm::Function& item, unsigned lanes);

/// Whether an item function that still has OpenCL's vectors does little but move whole registers' worth of them through
/// memory. Widening would only transpose them and back.
bool mostlyMovesWideVectors(const llvm::Function& item);

struct Candidate {
  Gang gang;  ///< One of a single item stands for code that is not widened.
  bool prefetches = false;
  bool streams = false;  ///< Its stores bypass the caches.
  bool flat = false;     ///< Its lanes follow the group's linear ids.

  bool operator==(const Candidate&) const = default;
};

/// The variants worth timing against each other for a known group size, the likely best first.
std::vector<Candidate> candidatesFor(const Traits& traits, const std::array<uint32_t, 3>& groupSize, unsigned lanes);

}  // namespace moorea::cpu
