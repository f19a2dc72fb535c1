// Checks each section of an input as it ends, and keeps the one that is wanted.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "converters/engine/read.h"

namespace profconv {

// A section while it is read: what its reader is given, and what the reader leaves there.
struct OpenSection {
  OpenSection(const Format& format, bool forced, const ReadOptions& options, MemoryBudget& memory);
  OpenSection(const OpenSection&) = delete;
  OpenSection& operator=(const OpenSection&) = delete;

  Section section;
  Diagnostics diagnostics;
  Claims claims;
  ReadContext context;
  int64_t size = 0;         // The largest section is the default. Lines of text, or else samples.
  bool incidental = false;  // As in TextReader.
  bool refresh = false;     // One screen of a live display, of which the last is the default.
};

class SectionList {
 public:
  SectionList(const ReadOptions& options, MemoryBudget& memory)
      : wanted_(options.section), charge_(&memory) {}

  // Validates what a reader has made of a section, and compares it with the reader's claims. Takes
  // the diagnostics and the claims out of `open`. A section with no samples gets no number.
  void Add(OpenSection& open, absl::StatusOr<Profile> profile);

  // Whether no reader has been given a section.
  bool empty() const { return result_.sections.empty() && no_samples_.ok(); }
  absl::StatusOr<ReadResult> Finish() &&;

 private:
  bool IsWanted(const OpenSection& open) const;
  void ReportOtherSections();

  const int wanted_;
  ReadResult result_;
  int64_t chosen_size_ = 0;
  bool chosen_is_refresh_ = false;
  bool chosen_is_incidental_ = false;
  absl::Status no_samples_;  // Of the first section that had none.
  MemoryCharge charge_;      // For the profiles that kEverySection keeps.
  absl::Status charge_status_;
};

}  // namespace profconv
