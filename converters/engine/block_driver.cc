#include "converters/engine/block_driver.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/base/turnstile.h"
#include "converters/io/system.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

constexpr int64_t kShortestInterval = 8;  // Records.
constexpr int64_t kLongestInterval = 1 << 16;
constexpr size_t kBlocksInFlight = 2;  // For each thread.

}  // namespace

// One stretch of ordinary records.
class BlockDriver::Run {
 public:
  Run(std::unique_ptr<BlockParser> parser, Input& input, size_t block_bytes, int64_t first_line)
      : first_parser_(*parser), input_(input), block_bytes_(block_bytes), next_line_(first_line) {
    idle_.push_back(&blocks_.emplace_back(std::move(parser)));
  }

  // Takes blocks until the run ends or `count` are done. Returns whether the run goes on.
  //
  // A thread does not wait for its turn to commit. It leaves its block to the thread that commits
  // the one before, and takes another.
  bool Work(int threads, size_t count = SIZE_MAX) {
    const size_t first_ticket = tickets_;
    RunInOrder(count, threads, kBlocksInFlight * threads, [&](size_t task) -> CommitStep {
      Block* block = ReadAndParse(first_ticket + task);
      return [this, block] {
        if (block != nullptr) CommitAndRecycle(*block);
        return block != nullptr;
      };
    });
    tickets_ += count;
    return !ending_;
  }

  // Once all work has ended, gives back what was read and not taken.
  absl::Status Finish() {
    input_.Unread(left_over_ + partial_);
    return status_;
  }

  const absl::Status& section_status() const { return section_status_; }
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

  // A block on its way, with what is used again for a later one.
  struct Block {
    explicit Block(std::unique_ptr<BlockParser> own) : parser(std::move(own)) {}

    std::unique_ptr<BlockParser> parser;
    std::unique_ptr<char[]> buffer;
    absl::StatusOr<absl::string_view> text;
    BlockParser::Extent taken;
  };

  // Null once the run is ending, and then for all later tickets too.
  Block* ReadAndParse(uint32_t ticket) {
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
    Block* block = nullptr;
    Chunk chunk;
    reading_.WaitFor(ticket);
    guarded([&] {
      if (!ending_) chunk = Claim((block = &TakeIdleBlock())->buffer);
    });
    reading_.Pass();
    guarded([&] {
      if (chunk.fetch) chunk.status = chunk.fetch(chunk.start);
    });
    cutting_.WaitFor(ticket);
    guarded([&] {
      if (block != nullptr) block->text = CutBlock(*block->parser, chunk);
    });
    cutting_.Pass();
    if (thrown != nullptr) std::rethrow_exception(thrown);
    if (block != nullptr) block->taken = block->parser->Parse(block->text.value_or(""));
    return block;
  }

  // The one that was used last, which is likely to be in this core's cache.
  Block& TakeIdleBlock() {
    const std::lock_guard lock(idle_mutex_);
    if (idle_.empty()) return blocks_.emplace_back(first_parser_.NewSibling());
    Block& block = *idle_.back();
    idle_.pop_back();
    return block;
  }

  void CommitAndRecycle(Block& block) {
    Commit(*block.parser, block.text, block.taken);
    const std::lock_guard lock(idle_mutex_);
    idle_.push_back(&block);
  }

  Chunk Claim(std::unique_ptr<char[]>& buffer) {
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
    if (!status_.ok()) return;
    status_ = block.status();
    if (status_.ok() && section_status_.ok() && left_over_.empty()) {
      section_status_ = parser.Commit(next_line_);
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
    if (!status_.ok() || !section_status_.ok() || !left_over_.empty()) ending_ = true;
  }

  const BlockParser& first_parser_;
  Input& input_;
  const size_t block_bytes_;
  size_t tickets_ = 0;  // Of earlier calls to Work().
  std::atomic<bool> ending_ = false;

  std::mutex idle_mutex_;  // Guards:
  std::deque<Block> blocks_;
  std::vector<Block*> idle_;

  Turnstile reading_;  // Guards the input.

  Turnstile cutting_;    // Guards:
  std::string partial_;  // The start of a record, from the end of the last block.

  // Only for the thread that commits, as is the section.
  std::string left_over_;  // All from the first record that was not ordinary.
  int64_t next_line_;
  int64_t empty_lines_ = 0;
  size_t bytes_taken_ = 0;
  std::string last_line_;
  absl::Status section_status_;
  absl::Status status_;  // Of the input.
};

int BlockOptions::ThreadCount() const {
  constexpr int kMostThreads = 4096;  // Tables are sized by the count, so it must be sane.
  return threads > 0 ? std::min(threads, kMostThreads) : CountCores();
}

BlockDriver::BlockDriver(SectionReader& section, BlockOptions options)
    : section_(section),
      options_(options),
      interval_(kShortestInterval),
      until_attempt_(options.block_bytes == 0 ? INT64_MAX : kShortestInterval) {}

absl::StatusOr<bool> BlockDriver::Offer(LineReader& lines, absl::Status& section_status) {
  if (!section_status.ok() || --until_attempt_ > 0) return false;
  until_attempt_ = interval_ = std::min(interval_ * 2, kLongestInterval);
  // A parser holds what the section knew when it was made, so each run has new ones.
  std::unique_ptr<BlockParser> parser = section_.NewBlockParser();
  const int64_t first_line = parser != nullptr ? lines.HandOver() : 0;
  if (first_line == 0) return false;

  Run run(std::move(parser), lines.input(), options_.block_bytes, first_line);
  // Threads join in steps, since the work on all blocks in flight is lost when a run ends.
  const int all_threads = options_.ThreadCount();
  bool goes_on = true;
  for (int threads = 1; goes_on && threads < all_threads; threads *= 4)
    goes_on = run.Work(threads, kBlocksInFlight * threads);
  if (goes_on) run.Work(all_threads);
  RETURN_IF_ERROR(run.Finish());
  section_status = run.section_status();
  lines.TakeBack(run.next_line() - first_line, run.empty_lines(), run.last_line());
  if (run.bytes_taken() >= options_.block_bytes) until_attempt_ = interval_ = kShortestInterval;
  return run.bytes_taken() > 0;
}

}  // namespace profconv
