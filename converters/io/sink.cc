#include "converters/io/sink.h"

namespace profconv {
namespace {

class AppendingSink final : public Sink {
 public:
  explicit AppendingSink(std::string& bytes) : bytes_(bytes) {}

  absl::Status Write(absl::string_view bytes) override {
    bytes_.append(bytes.data(), bytes.size());
    return absl::OkStatus();
  }
  absl::Status Close() override { return absl::OkStatus(); }

 private:
  std::string& bytes_;
};

}  // namespace

std::unique_ptr<Sink> StringSink(std::string& bytes) {
  return std::make_unique<AppendingSink>(bytes);
}

}  // namespace profconv
