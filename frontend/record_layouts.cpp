#include "frontend/record_layouts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>

#include "frontend/type_names.h"

namespace moorea {
namespace {

class RecordLister {
 public:
  RecordLister(const clang::ASTContext& source, Inspection& inspection)
      : source_(source), inspection_(inspection), style_(source.getPrintingPolicy()) {
    style_.AnonymousTagLocations = false;
  }

  void add(const clang::Decl& declaration) {
    if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(&declaration)) {
      if (record->isCompleteDefinition()) indexOf(*record);
    } else if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(&declaration)) {
      const std::optional<uint32_t> index = indexOf(alias->getUnderlyingType());
      if (index && inspection_.records[*index].alias.empty()) inspection_.records[*index].alias = alias->getName();
    } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      if (function->hasAttr<clang::DeviceKernelAttr>() && function->isThisDeclarationADefinition())
        addKernel(*function);
    }
  }

 private:
  void addKernel(const clang::FunctionDecl& kernel) {
    std::vector<uint32_t>& used = inspection_.kernels[kernel.getNameAsString()].records;
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
      const clang::QualType type = parameter->getType();
      noteUse(indexOf(source_.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type)), used);
    }
  }

  void noteUse(std::optional<uint32_t> record, std::vector<uint32_t>& used) {
    if (!record || std::ranges::count(used, *record) != 0) return;
    used.push_back(*record);
    for (const FieldLayout& field : inspection_.records[*record].fields) noteUse(field.record, used);
  }

  std::optional<uint32_t> indexOf(clang::QualType type) {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    return record && record->getDefinition() ? std::optional(indexOf(*record->getDefinition())) : std::nullopt;
  }

  uint32_t indexOf(const clang::RecordDecl& record) {
    if (const auto known = indices_.find(&record); known != indices_.end()) return known->second;
    const clang::ASTRecordLayout& layout = source_.getASTRecordLayout(&record);
    RecordLayout described{.isUnion = record.isUnion(),
                           .tag = record.getNameAsString(),
                           .size = static_cast<uint64_t>(layout.getSize().getQuantity()),
                           .alignment = static_cast<uint32_t>(layout.getAlignment().getQuantity())};
    for (const clang::FieldDecl* field : record.fields())
      described.fields.push_back(describe(*field, layout.getFieldOffset(field->getFieldIndex()) / 8));
    inspection_.records.push_back(std::move(described));
    return indices_[&record] = inspection_.records.size() - 1;
  }

  FieldLayout describe(const clang::FieldDecl& field, uint64_t offset) {
    FieldLayout described{.name = field.getNameAsString(),
                          .declaredType = field.getType().getAsString(style_),
                          .offset = offset,
                          .size = source_.getTypeSize(field.getType()) / 8};
    clang::QualType element = field.getType().getCanonicalType();
    for (; const clang::ArrayType* array = source_.getAsArrayType(element); element = array->getElementType()) {
      const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
      described.extents.push_back(sized ? sized->getZExtSize() : 0);
    }
    described.typeAlignment = source_.getTypeAlign(element) / 8;
    described.record = indexOf(element);
    if (!described.record) described.elementType = nameOfElement(element);
    return described;
  }

  // Pointers, enumerations, atomics and bool go by the name of an integer of their size.
  std::string nameOfElement(clang::QualType type) const {
    if (const auto* vector = type->getAs<clang::VectorType>())
      return concat(nameOfElement(vector->getElementType()), vector->getNumElements());
    type = type.getAtomicUnqualifiedType();
    return scalarTypeName(source_.getTypeSize(type) / 8, type->isRealFloatingType(),
                          type->isSignedIntegerOrEnumerationType());
  }

  const clang::ASTContext& source_;
  Inspection& inspection_;
  clang::PrintingPolicy style_;
  std::map<const clang::RecordDecl*, uint32_t> indices_;
};

}  // namespace

void describeRecords(const clang::ASTContext& source, Inspection& inspection) {
  RecordLister lister(source, inspection);
  for (const clang::Decl* declaration : source.getTranslationUnitDecl()->decls())
    if (!declaration->isImplicit() && !source.getSourceManager().isInSystemHeader(declaration->getLocation()))
      lister.add(*declaration);
}

}  // namespace moorea
