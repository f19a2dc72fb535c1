#include "converters/formats/otlp/outlet.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace profconv::otlp {
namespace {

std::string FieldHead(int number, uint64_t size) {
  char head[2 * protobuf::kMaxVarintBytes];
  return {head,
          protobuf::PutVarint(size, protobuf::PutVarint(number << 3 | protobuf::kBytes, head))};
}

class Measurer final : public Outlet {
 public:
  void Open(int number) override {
    open_.emplace_back(number, sizes.size());
    sizes.push_back(0);
  }
  void Close() override {
    const auto [number, index] = open_.back();
    open_.pop_back();
    Count(FieldHead(number, sizes[index]).size() + sizes[index]);
  }
  void Add(const Draft& fields) override { Count(fields.bytes().size()); }

  std::vector<uint64_t> sizes;  // Of the messages, in the order in which they open.

 private:
  void Count(uint64_t bytes) {
    if (!open_.empty()) sizes[open_.back().second] += bytes;
  }

  std::vector<std::pair<int, size_t>> open_;  // Each field's number, and its index in `sizes`.
};

class WireOutlet final : public Outlet {
 public:
  WireOutlet(const std::vector<uint64_t>& sizes, Output& out)
      : next_size_(sizes.data()), out_(out) {}

  void Open(int number) override { out_.Write(FieldHead(number, *next_size_++)); }
  void Close() override {}
  void Add(const Draft& fields) override { out_.Write(fields.bytes()); }

 private:
  const uint64_t* next_size_;
  Output& out_;
};

}  // namespace

void WriteAsWire(absl::FunctionRef<void(Outlet&)> emit, Output& out) {
  Measurer measurer;
  emit(measurer);
  WireOutlet outlet(measurer.sizes, out);
  emit(outlet);
}

}  // namespace profconv::otlp
