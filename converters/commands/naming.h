// The stage between reading and the transforms, in which frames get their names.
#pragma once

#include "converters/commands/job.h"

namespace profconv {

// Lets readers, this stage and writers use the offered files. Set the observer first.
absl::Status OfferSymbols(const symbols::Offers& offers, ConvertOptions& options);

// For each section that was read.
absl::Status NameFrames(const ConvertOptions& options, ReadResult& result);

}  // namespace profconv
