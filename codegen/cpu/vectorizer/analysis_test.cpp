#include "codegen/cpu/vectorizer/test_function.h"

namespace moorea::cpu {
namespace {

constexpr Step kNoStep;

TEST_CASE("steps survive exactly the operations that are linear within a run") {
  const TestFunction f(R"(
    %sum = add i32 %x, %n
    %triple = mul i32 %sum, 3
    %down = sub i32 %n, %x
    %byRow = mul i32 %x, %n
    %low = and i32 %x, 63
    %high = lshr i32 %x, 4
    %half = lshr i32 %x, 1
    %unalignedLow = and i32 %sum, 63
    %clamped = call i32 @llvm.smin.i32(i32 %sum, i32 %n)
    %extended = sext i32 %sum to i64
    %offset = call i64 @moorea.offset(i32 %sum)
    %signedPart = sdiv i32 %x, 16
    %wrapped = mul i32 %x, -2147483648
    %gone = shl i32 %wrapped, 1
    ret void)");
  const ShapeAnalysis shapes = f.analyze();
  const struct {
    const char* name;
    Step exact;
    Step likely;
  } rows[] = {
      {"sum", 1, 1},           {"triple", 3, 3},         {"down", -1, -1},           {"byRow", kNoStep, kNoStep},
      {"low", 1, 1},           {"high", 0, 0},           {"half", kNoStep, kNoStep}, {"unalignedLow", kNoStep, 1},
      {"clamped", kNoStep, 1}, {"extended", kNoStep, 1}, {"offset", 1, 1},           {"signedPart", kNoStep, 0},
      {"gone", 0, 0}};
  for (const auto& row : rows) {
    INFO(row.name);
    CHECK((shapes[f[row.name]].steps[Shape::Lane] == row.exact));
    CHECK((shapes[f[row.name]].likelyStep == row.likely));
  }
}

TEST_CASE("a value has copies only along the axes on which it depends") {
  const TestFunction f(R"(
    %inRow = getelementptr float, ptr %p, i32 %x
    %ofColumn = load float, ptr %inRow
    %rowStart = mul i32 %y, 100
    %inColumn = getelementptr float, ptr %q, i32 %rowStart
    %ofRow = load float, ptr %inColumn
    ret void)");
  const ShapeAnalysis shapes = f.analyze({16, 16, 1, 4});
  using Steps = std::array<Step, 3>;
  CHECK((shapes[f["ofColumn"]].steps == Steps{kNoStep, 0, 0}));
  CHECK((shapes[f["rowStart"]].steps == Steps{0, 0, 100}));
  CHECK((shapes[f["ofRow"]].steps == Steps{0, 0, kNoStep}));
}

const Schedule::Stop& stopOf(const ShapeAnalysis& shapes, const llvm::Value* block) {
  return shapes.schedule().stops()[shapes.schedule().indexOf(llvm::cast<llvm::BasicBlock>(block))];
}

TEST_CASE("a uniform branch under a divergent one stays a branch, and the gang is whole again after both") {
  const TestFunction f(R"(
    entry:
      %varies = icmp ult i32 %x, %n
      br i1 %varies, label %guarded, label %end
    guarded:
      %same = icmp eq i32 %n, 7
      br i1 %same, label %seven, label %inner
    seven:
      br label %inner
    inner:
      %agreed = phi i32 [1, %guarded], [2, %seven]
      br label %end
    end:
      %mixed = phi i32 [0, %entry], [%agreed, %inner]
      ret void)");
  const ShapeAnalysis shapes = f.analyze();
  CHECK(shapes[f["agreed"]].isUniform());
  CHECK(shapes[f["mixed"]].isVector());
  CHECK(stopOf(shapes, f["guarded"]).gathers);
  CHECK(!stopOf(shapes, f["guarded"]).diverges);
  CHECK(!stopOf(shapes, f["inner"]).gathers);
  CHECK(stopOf(shapes, f["end"]).hasAllItems);
}

TEST_CASE("a loop's counter is uniform inside, and outside only if all items leave together") {
  const std::string limit = GENERATE("%n", "%x");
  const TestFunction f(R"(
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, )" +
                       limit + R"(
      br i1 %more, label %loop, label %end
    end:
      %after = add i32 %next, 5
      ret void)");
  const ShapeAnalysis shapes = f.analyze();
  CHECK(shapes[f["i"]].isUniform());
  CHECK(shapes[f["after"]].isUniform() == (limit == "%n"));
  CHECK(stopOf(shapes, f["loop"]).hasAllItems == (limit == "%n"));
}

TEST_CASE("a uniform exit under a divergent branch makes the loop lose items") {
  const TestFunction f(R"(
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %latch]
      %mine = icmp ult i32 %x, %i
      br i1 %mine, label %test, label %latch
    test:
      %enough = icmp ugt i32 %i, %n
      br i1 %enough, label %end, label %latch
    latch:
      %next = add i32 %i, 1
      br label %loop
    end:
      %after = add i32 %i, 5
      ret void)");
  const ShapeAnalysis shapes = f.analyze();
  CHECK(shapes[f["after"]].isVector());
  CHECK(stopOf(shapes, f["loop"]).gathers);
}

}  // namespace
}  // namespace moorea::cpu
