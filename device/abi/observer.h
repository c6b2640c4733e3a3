#pragma once

#include <cstdint>

#include "device/abi/environment.h"

namespace moorea {

/// What watches kernels as the software GPU runs them.
enum class Observer : uint8_t { None, Profile, Check };

constexpr const char* kObserverVariable = "MOOREA_OBSERVE";

/// The one that `moorea check` or `moorea profile` has asked for.
inline Observer chosenObserver() {
  const std::string_view name = setting(kObserverVariable);
  return name == "check" ? Observer::Check : name == "profile" ? Observer::Profile : Observer::None;
}

}  // namespace moorea
