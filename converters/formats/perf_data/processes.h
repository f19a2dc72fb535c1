// The threads of the recorded machine and what each had mapped, as they change from record to
// record.

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "converters/formats/perf_data/image.h"
#include "converters/formats/perf_data/records.h"

namespace profconv::perf_data {

class AddressSpace {
 public:
  struct Mapping {
    uint64_t end;
    uint64_t bias;  // An address less this is the address in the image.
    ImageId image;
    bool executable;
  };

  // `totals` is shared by all spaces of a recording, and must outlive them.
  struct Totals {
    uint64_t versions = 0;
    uint64_t mappings = 0;
  };
  explicit AddressSpace(Totals& totals) : totals_(totals), version_(++totals.versions) {}
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace() { totals_.mappings -= mappings_.size(); }

  // There is no record of munmap, so a new mapping cuts whatever it overlaps.
  void Map(uint64_t start, const Mapping& mapping);
  void Unmap(uint64_t start);
  void Inherit(const AddressSpace& parent);
  const Mapping* Find(uint64_t address) const;

  // Differs between spaces, and changes whenever an address that was mapped may mean something
  // else.
  uint64_t version() const { return version_; }
  void Touch() { version_ = ++totals_.versions; }

 private:
  Totals& totals_;
  uint64_t version_;
  std::map<uint64_t, Mapping> mappings_;  // By their start.
};

struct Thread {
  int32_t pid = -1;
  std::string comm;     // Empty until the thread is named.
  uint64_t serial = 0;  // Changes with the name, and when another thread takes the number.
  std::shared_ptr<AddressSpace> space;
};

class Processes {
 public:
  // Takes a record of mapping, naming, forking or exit. False if the record is too short.
  bool Apply(const Record& record, Cursor body, uint64_t time);

  Thread& ThreadOf(int32_t pid, int32_t tid);
  const AddressSpace& kernel() const { return kernel_; }
  // Row 0 is for addresses in no mapping.
  std::deque<Image>& images() { return images_; }
  size_t Bytes() const;

 private:
  struct MapRecord {
    int32_t pid, tid;
    uint64_t start, end, offset;
    bool executable, huge;
    Image image;
  };

  bool ApplyMap(const Record& record, Cursor body);
  void MapInKernel(MapRecord map);
  void MapInProcess(MapRecord map);
  void ApplyKernelSymbol(Cursor& body);
  void Fork(bool copies_mappings, Cursor& body);
  void Exit(Cursor& body);
  ImageId Intern(Image image, uint64_t start, uint64_t end);

  AddressSpace::Totals totals_;
  AddressSpace kernel_{totals_};
  absl::node_hash_map<int32_t, Thread> threads_;
  absl::flat_hash_map<int32_t, std::weak_ptr<AddressSpace>> spaces_;  // By pid.
  std::deque<std::pair<int32_t, uint64_t>> exited_;                   // tid and serial.
  uint64_t serials_ = 0;
  uint64_t now_ = 0;  // The time of the record that is being applied.
  std::deque<Image> images_{1};
  absl::flat_hash_map<std::string, ImageId> image_ids_;
  absl::flat_hash_map<std::string, ImageId> last_with_path_;
  size_t image_bytes_ = 0;
};

}  // namespace profconv::perf_data
