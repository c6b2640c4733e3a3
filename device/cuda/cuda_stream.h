#pragma once

#include "device/cuda/card.h"

namespace moorea::device::cuda {

std::unique_ptr<Stream> openCudaStream(Card& card);

}  // namespace moorea::device::cuda
