#include "converters/formats/perf_data/namers.h"

#include <algorithm>

#include "converters/symbols/mapped_binary.h"

namespace profconv::perf_data {
namespace {

std::string ListedBuildId(const Header& header, const Image& image) {
  if (image.kind == Image::Kind::kKernel) return header.kernel_build_id;
  const bool is_second_vdso = image.is_32_bit && header.architecture == "x86_64";
  return header.BuildIdOf(is_second_vdso ? "[vdso32]" : image.path);
}

}  // namespace

symbols::Wanted WantedOf(const Header& header, const ReadContext& context) {
  if (context.options.IsOn("no-debug-info")) return {};
  const bool unwinds = std::any_of(header.events.begin(), header.events.end(),
                                   [](const Event& event) { return event.Has(kUserStack); });
  return {.lines = context.detail.sources, .inlines = unwinds || context.options.IsOn("inlines")};
}

Namers::Namers(const Header& header, std::deque<Image>& images, const ReadContext& context)
    : header_(header),
      images_(images),
      machine_(header, context),
      wanted_(WantedOf(header, context)),
      background_(context.threads > 1) {}

bool Namers::IsLocal() {
  // Do not cache "not local" until enough binaries are mapped.
  constexpr int kEnoughFiles = 8;
  constexpr size_t kEnoughImages = 1024;
  if (local_.has_value()) return *local_;
  const bool local = machine_.IsLocal(images_);
  const auto files = std::count_if(images_.begin(), images_.end(), [](const Image& image) {
    return image.kind == Image::Kind::kFile;
  });
  if (local || !header_.kernel_release.empty() || files >= kEnoughFiles ||
      images_.size() > kEnoughImages)
    local_ = local;
  return local;
}

void Namers::Prepare(ImageId id, uint64_t time) {
  if (id >= slots_.size()) slots_.resize(id + 1);
  Slot& slot = *(slots_[id] = std::make_unique<Slot>());
  Image& image = images_[id];
  image.sampled_at = time;
  if (image.build_id.empty()) {
    image.build_id = ListedBuildId(header_, image);
    image.id_is_by_path = !image.build_id.empty();
  }
  const bool local = slot.local = IsLocal();
  if (image.kind == Image::Kind::kFile || image.kind == Image::Kind::kVdso) {
    slot.load = std::make_shared<Task>(
        [this, &slot, image, local] { slot.namer = FileNamer(machine_, image, local, wanted_); });
    background_.Start(slot.load);
  } else if (image.kind == Image::Kind::kJit) {
    slot.load = std::make_shared<Task>(
        [this, &slot, &image, local] { slot.namer = JitNamer(machine_, image, local); });
  } else if (image.in_kernel()) {
    if (load_kernel_ == nullptr) PrepareKernel();
    slot.load = std::make_shared<Task>([this, &slot, &image] {
      load_kernel_->Finish();
      slot.namer = KernelNamer(kernel_, image);
    });
  } else {
    slot.namer = std::make_unique<Namer>();
  }
}

void Namers::PrepareKernel() {
  const auto found = std::find_if(images_.begin(), images_.end(), [](const Image& image) {
    return image.kind == Image::Kind::kKernel;
  });
  Image kernel = found != images_.end() ? *found : Image();
  if (kernel.build_id.empty()) kernel.build_id = header_.kernel_build_id;
  load_kernel_ = std::make_shared<Task>([this, kernel, local = local_] {
    kernel_ = KernelSymbols::Load(machine_, kernel,
                                  local.has_value() ? *local : machine_.IsLocal(images_), wanted_);
  });
  // Otherwise the question is asked again after the last record.
  if (local_.has_value()) background_.Start(load_kernel_);
}

bool Namers::IsOtherBuild(const Image& image, bool local, absl::Span<const Place> places) const {
  constexpr size_t kPlacesChecked = 256;
  if (image.kind != Image::Kind::kFile || !image.build_id.empty()) return false;
  std::vector<uint64_t> offsets;
  std::vector<uint64_t> returns;
  for (const Place& place : places.subspan(0, kPlacesChecked)) {
    offsets.push_back(place.address);
    if (place.is_return) returns.push_back(place.address + 1);
  }
  const std::unique_ptr<symbols::ElfFile> file = machine_.OpenCode(image, local).file;
  return file != nullptr && symbols::IsOtherBuild(*file, offsets, returns);
}

Namer& Namers::Of(ImageId id, absl::Span<const Place> places) {
  Slot& slot = *slots_[id];
  if (slot.load != nullptr) slot.load->Finish();
  // perf reads build ids when it ends, so that of a file which was rebuilt before then is too new.
  const Image& image = images_[id];
  const bool has_names = slot.namer->missing_reason == MissingReason::kNone ||
                         slot.namer->missing_reason == MissingReason::kStripped;
  if ((image.id_is_by_path && image.path_reused && machine_.WasReplaced(image)) ||
      (has_names && IsOtherBuild(image, slot.local, places)))
    slot.namer = NoNames(MissingReason::kChanged);
  return *slot.namer;
}

}  // namespace profconv::perf_data
