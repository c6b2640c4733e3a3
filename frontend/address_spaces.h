// OpenCL's address spaces, as every triple that the frontend runs with numbers them.
#pragma once

namespace moorea::space {

constexpr unsigned kGeneric = 0;
constexpr unsigned kGlobal = 1;
constexpr unsigned kLocal = 3;
constexpr unsigned kConstant = 4;

}  // namespace moorea::space
