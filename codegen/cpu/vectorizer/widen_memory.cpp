// The ways to reach memory, best first:
//
//   dense      the lanes are a few fields apart: whole vectors, masked, and shuffled into fields
//   shared     all lanes have one address: a scalar access
//   guessed    the address probably has such a step: test that, and take the slow way if it has not
//   patterned  the lanes probably repeat or exchange the fields of a short stretch: test that, and shuffle
//   tabled     the lanes stay within a small table or window: load all of it and permute
//   records    several fields per lane: one short vector per lane, transposed
//   scattered  a gather or a scatter
#include "codegen/cpu/vectorizer/widen_memory.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include <bit>

#include "codegen/cpu/control_flow.h"
#include "codegen/cpu/vectorizer/lane_pattern.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/private_memory.h"
#include "codegen/cpu/vectorizer/small_tables.h"
#include "codegen/cpu/vectorizer/transpose.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr int64_t kCheapStride = 2;
constexpr int64_t kWordBytes = 4;

bool isThreadsOwn(const Value* pointer) {
  return pointer->getType()->getPointerAddressSpace() == kLocalSpace || isInPrivateFrame(pointer);
}

// One vector's access to a group. Each way returns the fields of a load, and nothing for a store.
class VectorAccess {
 public:
  VectorAccess(GangBuilder& builder, const AccessGroup& group, unsigned index, Value* mask, Parts stored)
      : builder_(builder),
        ir_(builder.ir),
        group_(group),
        lanes_(builder.gang.lanes),
        fieldBytes_(builder.layout.getTypeStoreSize(group.fieldType)),
        index_(index),
        mask_(mask),
        stored_(std::move(stored)) {}

  Parts emit() {
    const Gang& gang = builder_.gang;
    const Shape shape = builder_.shapes[group_.base];
    const Step step = shape.vectorStep(gang);
    if (isRegular(step)) {
      const auto access = [&] { return regular(runStart(0), *step); };
      return std::abs(*step) > kCheapStride * fieldBytes_ ? unlessIdle(access) : access();
    }
    if (isRegular(shape.steps[Shape::Lane]) && gang.runLength >= 4) return runByRun(*shape.steps[Shape::Lane]);

    findAddresses();
    if (!shape.isVector() || gang.runsPerVector() > 1) return irregular();
    if (isRegular(shape.likelyStep)) return guessed(*shape.likelyStep);
    if (builder_.options.triesContiguous) return guessed(fields() * fieldBytes_);
    return builder_.options.smallCode ? irregular() : patternedOrIrregular();
  }

 private:
  bool stores() const { return !stored_.empty(); }
  size_t fields() const { return group_.fields.size(); }
  Type* vectorOf(unsigned count) const { return FixedVectorType::get(group_.fieldType, count); }
  Value* offsetBy(Value* pointer, int64_t bytes) {
    return bytes ? ir_.CreatePtrAdd(pointer, ir_.getInt64(bytes)) : pointer;
  }

  Value* runStart(unsigned run) {
    return offsetBy(builder_.scalar(group_.base, index_ * builder_.gang.runsPerVector() + run), group_.offset);
  }

  bool isRegular(Step step) const {
    if (!step || *step % fieldBytes_ != 0) return false;
    const uint64_t stride = *step < 0 ? -static_cast<uint64_t>(*step / fieldBytes_) : *step / fieldBytes_;
    const unsigned used = fields() - count(group_.fields, nullptr);
    return stride == 0 ||
           (stride >= fields() && stride <= densestStride(builder_.options.smallCode && used < stride ? 1 : used));
  }

  Parts regular(Value* start, int64_t step) { return regular(start, step, 0, lanes_); }

  Parts regular(Value* start, int64_t step, unsigned firstLane, unsigned count) {
    Value* mask = sliceOf(ir_, mask_, firstLane, count);
    Parts values;
    for (Value* value : stored_) values.push_back(sliceOf(ir_, value, firstLane, count));
    if (step == 0) return shared(start, mask, values, count);
    if (step > 0) return dense(start, step / fieldBytes_, mask, values, count);

    for (Value*& value : values) value = ir_.CreateVectorReverse(value);
    Parts loaded =
        dense(offsetBy(start, step * (count - 1)), -step / fieldBytes_, ir_.CreateVectorReverse(mask), values, count);
    for (Value*& field : loaded) field = ir_.CreateVectorReverse(field);
    return loaded;
  }

  Parts runByRun(int64_t step) {
    const unsigned length = builder_.gang.runLength;
    SmallVector<Parts> pieces(stores() ? 0 : fields());
    for (unsigned run = 0; run < builder_.gang.runsPerVector(); ++run)
      for (auto [field, piece] : zip(pieces, regular(runStart(run), step, run * length, length)))
        field.push_back(piece);
    Parts loaded;
    for (const Parts& field : pieces) loaded.push_back(concatenate(ir_, field));
    return loaded;
  }

  // Items that store to one address race, so any one of them may win.
  Parts shared(Value* start, Value* mask, const Parts& values, unsigned count) {
    Value* active = builder_.bits(mask);
    start = ir_.CreateSelect(ir_.CreateIsNotNull(active), start, builder_.harmlessPointer(start->getType()));
    Parts loaded;
    for (const auto [field, access] : enumerate(group_.fields)) {
      Value* pointer = offsetBy(start, field * fieldBytes_);
      if (!stores()) {
        loaded.push_back(ir_.CreateVectorSplat(count, ir_.CreateAlignedLoad(group_.fieldType, pointer, Align(1))));
      } else if (access) {
        Value* lane =
            ir_.CreateBinaryIntrinsic(Intrinsic::cttz, ir_.CreateZExt(active, ir_.getInt64Ty()), ir_.getFalse());
        ir_.CreateAlignedStore(ir_.CreateExtractElement(values[field], ir_.CreateAnd(lane, count - 1)), pointer,
                               Align(1));
      }
    }
    return loaded;
  }

  // Which elements the `piece`th vector of a dense access touches.
  Value* pieceMask(Value* mask, unsigned stride, unsigned count, unsigned piece) {
    if (stride == 1) return mask;
    // With every item active, a load may cover the gaps between its fields: they lie in the same object.
    const bool coversGaps = !stores() && GangBuilder::isFull(mask);
    SmallVector<int> lanes;
    for (unsigned element = piece * count; element < (piece + 1) * count; ++element) {
      const unsigned field = element % stride;
      const bool wanted =
          coversGaps ? element < (count - 1) * stride + fields() : field < fields() && group_.fields[field];
      lanes.push_back(wanted ? element / stride : count);
    }
    return ir_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lanes);
  }

  Parts dense(Value* start, unsigned stride, Value* mask, Parts values, unsigned count) {
    if (stores()) {
      values.resize(stride, PoisonValue::get(vectorOf(count)));
      values = interleave(ir_, values);
    }
    // Masking bytes is slow. What only this thread uses may be read and written back whole, near an active item.
    const bool blends = fieldBytes_ < kWordBytes && isThreadsOwn(group_.base) && !GangBuilder::isFull(mask) &&
                        fieldBytes_ * stride * count <= kLargestHarmlessAccess;
    if (blends) start = ir_.CreateSelect(builder_.any(mask), start, builder_.harmlessPointer(start->getType()));
    Parts loaded;
    for (unsigned piece = 0; piece < stride; ++piece) {
      Value* place = offsetBy(start, fieldBytes_ * piece * count);
      Value* touched = pieceMask(mask, stride, count, piece);
      // Local memory has margins, and unlessIdle() has shown that an active item is near.
      const bool mayOverread = !stores() && stride > kCheapStride && count == lanes_ && !root_ && !pointers_ &&
                               start->getType()->getPointerAddressSpace() == kLocalSpace;
      const bool isWhole = blends || mayOverread || GangBuilder::isFull(touched);
      if (blends && stores())
        values[piece] = ir_.CreateSelect(touched, values[piece],
                                         ir_.CreateFreeze(ir_.CreateAlignedLoad(vectorOf(count), place, Align(1))));
      if (stores() && isWhole)
        ir_.CreateAlignedStore(values[piece], place, Align(1));
      else if (stores())
        ir_.CreateMaskedStore(values[piece], place, Align(1), touched);
      else if (isWhole)
        loaded.push_back(ir_.CreateAlignedLoad(vectorOf(count), place, Align(1)));
      else
        loaded.push_back(ir_.CreateMaskedLoad(vectorOf(count), place, Align(1), touched));
    }
    if (stores()) return {};
    loaded = deinterleave(ir_, loaded);
    loaded.resize(fields());
    return loaded;
  }

  // Prefers one scalar and 32-bit offsets, of which a register holds twice as many as of pointers.
  void findAddresses() {
    auto* sum = dyn_cast<GetElementPtrInst>(group_.base);
    if (sum && sum->getSourceElementType()->isIntegerTy(8) && sum->getNumIndices() == 1 &&
        isCallTo(sum->getOperand(1), kOffset) &&
        builder_.shapes[sum->getPointerOperand()].vectorStep(builder_.gang) == 0) {
      root_ =
          offsetBy(builder_.scalar(sum->getPointerOperand(), index_ * builder_.gang.runsPerVector()), group_.offset);
      offsets_ = builder_.vector(cast<CallInst>(sum->getOperand(1))->getArgOperand(0), index_);
    } else {
      pointers_ = offsetBy(builder_.vector(group_.base, index_), group_.offset);
    }
  }

  Value* at(Value* offset) {
    return ir_.CreatePtrAdd(root_, ir_.CreateSExt(offset, offset->getType()->getWithNewBitWidth(64)));
  }
  Value* pointers() { return root_ ? at(offsets_) : pointers_; }

  // Takes `way`, with the first lane's address, if the active lanes lie at these distances from it.
  Parts ifLanesLieAt(ArrayRef<int64_t> distances, Value* otherDoubt, function_ref<Parts(Value*)> way) {
    Value* places =
        ir_.CreateFreeze(root_ ? offsets_ : ir_.CreatePtrToInt(pointers_, builder_.wideType(ir_.getInt64Ty())));
    Value* first = ir_.CreateExtractElement(places, uint64_t{0});
    const auto steps = map_to_vector(
        distances, [&](int64_t distance) -> Constant* { return ConstantInt::getSigned(first->getType(), distance); });
    Value* expected = ir_.CreateAdd(ir_.CreateVectorSplat(lanes_, first), ConstantVector::get(steps));
    Value* strays = builder_.any(ir_.CreateAnd(ir_.CreateICmpNE(places, expected), mask_));
    return builder_.choose(
        ir_.CreateNot(ir_.CreateOr(strays, otherDoubt)),
        [&] { return way(root_ ? at(first) : ir_.CreateIntToPtr(first, group_.base->getType())); },
        [&] { return irregular(); });
  }

  Parts guessed(int64_t step) {
    const auto distances = map_to_vector(seq<int64_t>(lanes_), [&](int64_t lane) { return lane * step; });
    return ifLanesLieAt(distances, ir_.getFalse(), [&](Value* start) { return regular(start, step); });
  }

  Parts patternedOrIrregular() {
    const SmallVector<int64_t> distances = likelyPattern(group_.base, builder_.shapes, lanes_);
    if (distances.empty() || any_of(distances, [&](int64_t distance) { return distance % fieldBytes_ != 0; }))
      return irregular();
    const auto [lowest, highest] = std::ranges::minmax(distances);
    const uint64_t count = (highest - lowest) / fieldBytes_ + fields();
    if (count > kLongestPattern * lanes_) return irregular();

    // Each element of the stretch, as an index into the fields laid end to end.
    const int nobody = fields() * lanes_;
    SmallVector<int> owners(std::bit_ceil(count), nobody);
    SmallVector<SmallVector<int>> places(fields());
    bool repeats = false;
    for (const auto [field, access] : enumerate(group_.fields)) {
      for (const auto [lane, distance] : enumerate(distances)) {
        places[field].push_back((distance - lowest) / fieldBytes_ + field);
        if (access) repeats |= std::exchange(owners[places[field].back()], field * lanes_ + lane) != nobody;
      }
    }
    if (repeats && stores()) return irregular();
    // Where lanes share an element, its owner speaks for them all only if none is idle.
    Value* doubt = repeats ? builder_.any(ir_.CreateNot(mask_)) : ir_.getFalse();
    return ifLanesLieAt(distances, doubt, [&](Value* start) {
      const auto inStretch = [&](Value* all) {
        return ir_.CreateShuffleVector(all, Constant::getNullValue(all->getType()), owners);
      };
      Value* touched = inStretch(concatenate(ir_, Parts(fields(), repeats ? builder_.fullMask()[0] : mask_)));
      start = offsetBy(start, lowest);
      if (stores())
        return ir_.CreateMaskedStore(inStretch(concatenate(ir_, stored_)), start, Align(1), touched), Parts();
      Value* stretch = ir_.CreateMaskedLoad(vectorOf(owners.size()), start, Align(1), touched);
      return map_to_vector<8>(places, [&](ArrayRef<int> own) { return ir_.CreateShuffleVector(stretch, own); });
    });
  }

  // For the ways that cost the same however few lanes are active.
  Parts unlessIdle(function_ref<Parts()> access) {
    return builder_.choose(builder_.any(mask_), access,
                           [&] { return Parts(stores() ? 0 : fields(), PoisonValue::get(vectorOf(lanes_))); });
  }

  Parts irregular() {
    const auto laneByLane = [&] { return suitsRecords() ? records() : scattered(); };
    if (stores() || !root_ || !mayLieNearby(builder_, group_)) return unlessIdle(laneByLane);
    return unlessIdle([&] { return loadNearby(builder_, group_, root_, offsets_, mask_, laneByLane); });
  }

  bool suitsRecords() const {
    if (builder_.options.smallCode || group_.fieldType->isPointerTy()) return false;
    if (fields() > 1) return std::has_single_bit(fields()) && !is_contained(group_.fields, nullptr);
    if (group_.walksFixedText) return false;
    // With every lane active, plain stores beat a scatter, and plain loads a gather if their addresses come for free.
    return (GangBuilder::isFull(mask_) || (stores() && lanes_ < kLanesWithScatters)) &&
           (stores() || builder_.shapes[group_.base].vectorStep(builder_.gang));
  }

  Parts lanePointers() {
    Parts lanes;
    const bool isFull = GangBuilder::isFull(mask_);
    if (const Step step = builder_.shapes[group_.base].vectorStep(builder_.gang); step && isFull) {
      for (uint64_t lane = 0; lane < lanes_; ++lane) lanes.push_back(offsetBy(runStart(0), *step * lane));
      return lanes;
    }
    Value* places = root_ && isFull ? offsets_ : pointers();
    if (!isFull)
      places = ir_.CreateSelect(mask_, places,
                                ir_.CreateVectorSplat(lanes_, builder_.harmlessPointer(group_.base->getType())));
    // Loading a lane is cheaper than extracting it.
    Type* type = places->getType()->getScalarType();
    Value* memory = builder_.scratch(1, builder_.layout.getTypeAllocSize(places->getType()));
    ir_.CreateAlignedStore(places, memory, Align(1), true);
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      Value* place = ir_.CreateLoad(type, ir_.CreateConstGEP1_32(type, memory, lane));
      lanes.push_back(type->isPointerTy() ? place : at(place));
    }
    return lanes;
  }

  Parts records() {
    Parts lanes = lanePointers();
    if (stores()) {
      Value* all = concatenate(ir_, interleave(ir_, stored_));
      for (const auto [lane, pointer] : enumerate(lanes))
        ir_.CreateAlignedStore(sliceOf(ir_, all, lane * fields(), fields()), pointer, Align(1));
      return {};
    }
    for (Value*& lane : lanes) lane = ir_.CreateAlignedLoad(vectorOf(fields()), lane, Align(1));
    Value* all = concatenate(ir_, lanes);
    Parts records;
    for (unsigned piece = 0; piece < fields(); ++piece) records.push_back(sliceOf(ir_, all, piece * lanes_, lanes_));
    return deinterleave(ir_, records);
  }

  Parts scattered() {
    builder_.options.remarks.insert(stores() ? "a store is a scatter: its addresses have no small, constant step"
                                             : "a load is a gather: its addresses have no small, constant step");
    Parts loaded;
    for (const auto [field, access] : enumerate(group_.fields)) {
      const int64_t offset = field * fieldBytes_;
      if (!stores())
        loaded.push_back(access ? gather(offset, getLoadStoreAlignment(access)) : PoisonValue::get(vectorOf(lanes_)));
      else if (access)
        ir_.CreateMaskedScatter(stored_[field], offsetBy(pointers(), offset), Align(1), mask_);
    }
    return loaded;
  }

  Value* gather(int64_t offset, Align alignment) {
    if (fieldBytes_ >= kWordBytes || !root_ || alignment < fieldBytes_)
      return ir_.CreateMaskedGather(vectorOf(lanes_), offsetBy(pointers(), offset), Align(1), mask_);
    // No instruction gathers less than a word, but the aligned word around a byte is on the same page.
    Type* words = offsets_->getType();
    Value* root = offsetBy(root_, offset);
    Value* excess = ir_.CreateAnd(ir_.CreatePtrToInt(root, ir_.getInt64Ty()), 3);
    Value* offsets = ir_.CreateAdd(offsets_, ir_.CreateVectorSplat(lanes_, ir_.CreateTrunc(excess, ir_.getInt32Ty())));
    Value* word = wordsAt(ir_.CreatePtrAdd(root, ir_.CreateNeg(excess)),
                          ir_.CreateAnd(offsets, ConstantInt::getSigned(words, -4)));
    Value* field = ir_.CreateLShr(word, ir_.CreateShl(ir_.CreateAnd(offsets, 3), 3));
    return ir_.CreateBitCast(ir_.CreateTrunc(field, words->getWithNewBitWidth(8 * fieldBytes_)), vectorOf(lanes_));
  }

  // A walk along a string finds most bytes in the word that it has just read.
  Value* wordsAt(Value* root, Value* offsets) {
    Type* words = offsets->getType();
    const auto read = [&] {
      return ir_.CreateMaskedGather(
          words, ir_.CreatePtrAdd(root, ir_.CreateSExt(offsets, words->getWithNewBitWidth(64))), Align(4), mask_);
    };
    if (!group_.walksFixedText || builder_.options.smallCode) return read();
    Constant* nowhere = ConstantInt::get(words, 1);
    AllocaInst* lastOffsets = builder_.variable(words, nowhere);
    AllocaInst* lastWords = builder_.variable(words, nowhere);
    Value* moved = ir_.CreateICmpNE(ir_.CreateFreeze(offsets), ir_.CreateLoad(words, lastOffsets));
    onlyIf(ir_, builder_.any(ir_.CreateAnd(moved, mask_)), [&] {
      ir_.CreateStore(ir_.CreateFreeze(read()), lastWords);
      ir_.CreateStore(ir_.CreateSelect(mask_, ir_.CreateFreeze(offsets), nowhere), lastOffsets);
    });
    return ir_.CreateLoad(words, lastWords);
  }

  GangBuilder& builder_;
  IRBuilder<>& ir_;
  const AccessGroup& group_;
  const unsigned lanes_;
  const int64_t fieldBytes_;
  const unsigned index_;
  Value* mask_;
  Parts stored_;
  Value* root_ = nullptr;  // Either this and offsets_, or pointers_.
  Value* offsets_ = nullptr;
  Value* pointers_ = nullptr;
};

Value* storedValue(GangBuilder& builder, const AccessGroup& group, const Instruction* store, unsigned index) {
  Type* wide = builder.wideType(group.fieldType);
  return store ? builder.ir.CreateBitCast(builder.vector(store->getOperand(0), index), wide) : PoisonValue::get(wide);
}

// In a transposition the lanes are far apart but the rows are neighbours, so the rows serve as a record's fields.
bool widenAcrossRows(GangBuilder& builder, const AccessGroup& group) {
  const Gang& gang = builder.gang;
  const Shape shape = builder.shapes[group.base];
  const int64_t bytes = builder.layout.getTypeStoreSize(group.fieldType);
  if (group.fields.size() > 1 || group.fieldType->isPointerTy() || gang.rows == 1 || !std::has_single_bit(gang.rows) ||
      gang.runsPerVector() > 1 || !GangBuilder::isFull(builder.mask()[0]) || shape.steps[Shape::Row] != bytes ||
      std::abs(shape.steps[Shape::Lane].value_or(0)) < gang.rows * bytes)
    return false;
  AccessGroup record = group;
  record.fields.assign(gang.rows, group.position);
  const bool stores = isa<StoreInst>(group.position);
  for (unsigned column = 0; column < gang.columns; ++column) {
    Parts stored;
    for (unsigned row = 0; stores && row < gang.rows; ++row)
      stored.push_back(storedValue(builder, group, group.position, row * gang.columns + column));
    for (const auto [row, value] : enumerate(VectorAccess(builder, record, column, builder.mask()[0], stored).emit()))
      builder.define(group.position, row * gang.columns + column, value);
  }
  return true;
}

}  // namespace

void widenAccess(GangBuilder& builder, const AccessGroup& group) {
  const Shape shape = builder.shapes[group.position];
  const auto gather = [&](unsigned index) {
    return VectorAccess(builder, group, index, builder.sharedMask(shape, index), {}).emit()[0];
  };
  if (widenAcrossRows(builder, group) || widenTableLookup(builder, group, gather)) return;
  for (const unsigned index : builder.distinctParts(shape)) {
    Parts stored;
    if (isa<StoreInst>(group.position))
      for (const Instruction* field : group.fields) stored.push_back(storedValue(builder, group, field, index));
    const Parts loaded = VectorAccess(builder, group, index, builder.sharedMask(shape, index), stored).emit();
    for (const auto [load, value] : zip(group.fields, loaded))
      if (load) builder.define(load, index, builder.ir.CreateBitCast(value, builder.wideType(load->getType())));
  }
}

}  // namespace moorea::cpu
