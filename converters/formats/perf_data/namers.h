// The namers of all images. Loading symbols takes about as long as reading the records, so a second
// thread starts on each binary as soon as a frame is found in it.

#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "converters/base/background.h"
#include "converters/formats/perf_data/header.h"
#include "converters/formats/perf_data/namer.h"

namespace profconv::perf_data {

class Namers {
 public:
  Namers(const Header& header, std::deque<Image>& images, const ReadContext& context);

  const Machine& machine() const { return machine_; }
  bool IsLocal();

  // Says that an image has a frame, and gives the image its build id.
  void Expect(ImageId id, uint64_t time) {
    if (id >= slots_.size() || slots_[id] == nullptr) Prepare(id, time);
  }
  // Gives the time of the last sample.
  void NoteEnd(int64_t time) { machine_.timeline().NoteEnd(time); }
  // For an expected image, after the last record. Threads may ask for different images at once.
  // `places` are those of the image that have frames.
  Namer& Of(ImageId id, absl::Span<const Place> places);

 private:
  using Task = Background::Task;
  struct Slot {
    std::shared_ptr<Task> load;
    std::unique_ptr<Namer> namer;
    bool local = false;
  };

  void Prepare(ImageId id, uint64_t time);
  bool IsOtherBuild(const Image& image, bool local, absl::Span<const Place> places) const;
  void PrepareKernel();

  const Header& header_;
  std::deque<Image>& images_;
  Machine machine_;
  symbols::Wanted wanted_;

  std::optional<bool> local_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::shared_ptr<Task> load_kernel_;
  KernelSymbols kernel_;

  Background background_;  // Last, since its tasks use all the rest.
};

// Whether stacks have inlined frames, and frames have lines.
symbols::Wanted WantedOf(const Header& header, const ReadContext& context);

}  // namespace profconv::perf_data
