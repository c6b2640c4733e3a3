#include "icd/info_writer.h"

namespace moorea::icd {

void* InfoWriter::claim(size_t size) const {
  require(!value_ || size <= capacity_, CL_INVALID_VALUE, "the answer has ", size, " bytes, and there is room for ",
          capacity_);
  if (sizeOut_) *sizeOut_ = size;
  return value_;
}

void InfoWriter::writeBytes(const void* bytes, size_t size) const {
  if (void* to = claim(size); to && size != 0) std::memcpy(to, bytes, size);
}

void InfoWriter::writeText(std::string_view text) const {
  if (auto* to = static_cast<char*>(claim(text.size() + 1))) to[text.copy(to, text.size())] = '\0';
}

void failQuery(cl_uint name) { fail(CL_INVALID_VALUE, "query ", Hex{name}, " is unknown or does not apply"); }

}  // namespace moorea::icd
