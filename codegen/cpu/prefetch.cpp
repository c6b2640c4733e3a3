// A processor follows one stream per instruction. It loses track when one load serves several, as in a grid-stride
// loop or over the rows of a tile, but we know how each address moves from one group to the next.
#include "codegen/cpu/prefetch.h"

#include <set>

#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/shape_analysis.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr int64_t kLeadBytes = 1024;
// About the work that it takes to cover the latency of memory.
constexpr int64_t kLeadItems = 256;

}  // namespace

bool prefetchForLaterGroups(Function& item, const Specialization& known, unsigned gangWidth,
                            const StreamedBuffers* streamed) {
  // A gang whose lanes are neighbouring items, and whose columns are the same item of neighbouring groups.
  std::vector<Shape> parameters(kItemParameters);
  parameters[kSlot] = Shape::varying();
  parameters[kLocalId] = {.steps = {1, 0, 0}, .likelyStep = 1};
  parameters[kGlobalId] = {.steps = {1, known.groupSize[0], 0}, .likelyStep = 1};
  parameters[kGroupId] = {.steps = {0, 1, 0}};
  const ShapeAnalysis shapes(item, {2, 2, 2, 1}, parameters);
  const int64_t leadGroups =
      divideUp<int64_t>(kLeadItems, known.groupSize[0] * known.groupSize[1] * known.groupSize[2]);

  bool added = false;
  for (BasicBlock& block : item) {
    std::set<std::pair<const Value*, int64_t>> lines;
    for (Instruction& access : block) {
      Value* pointer = getLoadStorePointerOperand(&access);
      if (!pointer || pointer->getType()->getPointerAddressSpace() != kGlobalSpace ||
          (streamed && streamed->holds(pointer)))
        continue;
      const int64_t groupStep = shapes[pointer].steps[Shape::Column].value_or(0);
      const int64_t itemStep = shapes[pointer].steps[Shape::Lane].value_or(0);
      if (groupStep == 0 || itemStep == 0) continue;
      APInt offset(64, 0);
      const Value* base = pointer->stripAndAccumulateConstantOffsets(item.getDataLayout(), offset, true);
      if (!lines.emplace(base, (offset.getSExtValue() + kLineBytes / 2) / kLineBytes).second) continue;

      IRBuilder<> ir(&access);
      const int64_t groups = std::max(leadGroups, kLeadBytes / std::abs(groupStep));
      // The next group is too far off if this one has a long stream of its own.
      const bool isLongStream =
          std::abs(itemStep) <= 2 * kLineBytes && std::abs(itemStep) * known.groupSize[0] >= 4 * kLeadBytes;
      createPrefetch(
          ir, pointer,
          isLongStream ? itemStep * std::max<int64_t>(gangWidth, kLeadBytes / std::abs(itemStep)) : groups * groupStep);
      added = true;
    }
  }
  return added;
}

}  // namespace moorea::cpu
