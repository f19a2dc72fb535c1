#include "converters/engine/block_driver.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "converters/base/status.h"
#include "converters/engine/turnstile.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

constexpr int64_t kShortestInterval = 8;  // Records.
constexpr int64_t kLongestInterval = 1 << 16;
constexpr uint32_t kBlocksBeforeThreads = 2;

}  // namespace

// One stretch of ordinary records.
class BlockDriver::Run {
 public:
  Run(Input& input, size_t block_bytes, int64_t first_line)
      : input_(input), block_bytes_(block_bytes), next_line_(first_line) {}

  // Takes blocks until the run ends or `count` are done. Returns whether the run goes on.
  bool Work(BlockParser& parser, uint32_t count = UINT32_MAX) {
    std::unique_ptr<char[]> buffer;
    for (; count > 0 && !ending_; --count) {
      const uint32_t ticket = next_ticket_++;
      // Even after an exception, each turn must be passed on, or the other threads would hang.
      std::exception_ptr thrown;
      const auto guarded = [&](const auto& step) {
        try {
          if (thrown == nullptr) step();
        } catch (...) {
          thrown = std::current_exception();
          ending_ = true;
        }
      };
      absl::StatusOr<absl::string_view> block = absl::string_view();
      BlockParser::Extent taken;

      Chunk chunk;
      reading_.WaitFor(ticket);
      guarded([&] { chunk = Claim(buffer); });
      reading_.Pass();
      guarded([&] {
        if (chunk.fetch) chunk.status = chunk.fetch(chunk.start);
      });
      cutting_.WaitFor(ticket);
      guarded([&] { block = CutBlock(parser, chunk); });
      cutting_.Pass();
      guarded([&] { taken = parser.Parse(block.value_or("")); });
      committing_.WaitFor(ticket);
      guarded([&] { Commit(parser, block, taken); });
      if (thrown != nullptr && thrown_ == nullptr) thrown_ = thrown;
      committing_.Pass();
    }
    return !ending_;
  }

  // Once all work has ended, gives back what was read and not taken.
  absl::Status Finish() {
    if (thrown_ != nullptr) std::rethrow_exception(thrown_);
    input_.Unread(left_over_ + partial_);
    return status_;
  }

  int64_t next_line() const { return next_line_; }
  int64_t empty_lines() const { return empty_lines_; }
  absl::string_view last_line() const { return last_line_; }
  size_t bytes_taken() const { return bytes_taken_; }

 private:
  // The next bytes of the input. There is room before them for the end of the chunk before.
  struct Chunk {
    char* start = nullptr;
    size_t size = 0;
    Source::Fetch fetch;  // Set if the bytes still have to be copied, outside any turn.
    absl::Status status;
  };

  Chunk Claim(std::unique_ptr<char[]>& buffer) {
    if (ending_) return {};
    if (buffer == nullptr) buffer.reset(new char[2 * block_bytes_]);
    Chunk chunk{buffer.get() + block_bytes_, block_bytes_, input_.Defer(block_bytes_)};
    if (chunk.fetch) return chunk;
    const absl::StatusOr<size_t> count = input_.Read(chunk.start, block_bytes_);
    return {.start = chunk.start, .size = count.value_or(0), .status = count.status()};
  }

  // The whole records that end in a chunk.
  absl::StatusOr<absl::string_view> CutBlock(const BlockParser& parser, const Chunk& chunk) {
    RETURN_IF_ERROR(chunk.status);
    if (chunk.size == 0 || partial_.size() > block_bytes_) {
      // The last record of the input, and one larger than a block, are read line by line.
      partial_.insert(partial_.end(), chunk.start, chunk.start + chunk.size);
      ending_ = true;
      return absl::string_view();
    }
    const absl::string_view text(chunk.start - partial_.size(), partial_.size() + chunk.size);
    partial_.copy(chunk.start - partial_.size(), partial_.size());
    const size_t whole = parser.WholeRecords(text);
    partial_.assign(text.begin() + whole, text.end());
    return text.substr(0, whole);
  }

  void Commit(BlockParser& parser, const absl::StatusOr<absl::string_view>& block,
              BlockParser::Extent taken) {
    if (!status_.ok() || thrown_ != nullptr) return;
    status_ = block.status();
    if (status_.ok() && left_over_.empty()) {
      status_ = parser.Commit(next_line_);
      next_line_ += taken.lines;
      empty_lines_ += taken.empty_lines;
      bytes_taken_ += taken.bytes;
      if (taken.bytes > 0) {
        const absl::string_view lines = block->substr(0, taken.bytes - 1);
        last_line_ = std::string(TrimRight(lines.substr(lines.rfind('\n') + 1)));
      }
    } else {
      taken = {};
    }
    if (status_.ok()) left_over_.append(block->begin() + taken.bytes, block->end());
    if (!status_.ok() || !left_over_.empty()) ending_ = true;
  }

  Input& input_;
  const size_t block_bytes_;
  std::atomic<uint32_t> next_ticket_ = 0;
  std::atomic<bool> ending_ = false;

  Turnstile reading_;  // Guards the input.

  Turnstile cutting_;    // Guards:
  std::string partial_;  // The start of a record, from the end of the last block.

  Turnstile committing_;   // Guards the section and:
  std::string left_over_;  // All from the first record that was not ordinary.
  int64_t next_line_;
  int64_t empty_lines_ = 0;
  size_t bytes_taken_ = 0;
  std::string last_line_;
  absl::Status status_;
  std::exception_ptr thrown_;
};

int BlockOptions::ThreadCount() const {
  if (threads > 0) return threads;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

BlockDriver::BlockDriver(SectionReader& section, BlockOptions options)
    : section_(section),
      options_(options),
      interval_(kShortestInterval),
      until_attempt_(options.block_bytes == 0 ? INT64_MAX : kShortestInterval) {}

absl::StatusOr<bool> BlockDriver::Offer(LineReader& lines) {
  if (--until_attempt_ > 0) return false;
  until_attempt_ = interval_ = std::min(interval_ * 2, kLongestInterval);
  // A parser holds what the section knew when it was made, so each run has new ones.
  std::vector<std::unique_ptr<BlockParser>> parsers;
  parsers.push_back(section_.NewBlockParser());
  const int64_t first_line = parsers[0] != nullptr ? lines.HandOver() : 0;
  if (first_line == 0) return false;

  Run run(lines.input(), options_.block_bytes, first_line);
  if (run.Work(*parsers[0], kBlocksBeforeThreads)) {
    const int count = options_.ThreadCount();
    while (std::ssize(parsers) < count) parsers.push_back(parsers[0]->NewSibling());
    std::vector<std::jthread> threads;
    try {
      for (int i = 1; i < count; ++i) threads.emplace_back([&, i] { run.Work(*parsers[i]); });
    } catch (const std::system_error&) {
      // Fewer threads give the same result.
    }
    run.Work(*parsers[0]);
  }
  RETURN_IF_ERROR(run.Finish());
  lines.TakeBack(run.next_line() - first_line, run.empty_lines(), run.last_line());
  if (run.bytes_taken() >= options_.block_bytes) until_attempt_ = interval_ = kShortestInterval;
  return run.bytes_taken() > 0;
}

}  // namespace profconv
