#include "converters/common/json/stream.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/base/status.h"
#include "converters/base/turnstile.h"
#include "converters/common/json/batch.h"
#include "converters/common/json/parser.h"
#include "converters/common/json/separators.h"
#include "converters/common/json/window.h"
#include "converters/text/json_outline.h"

namespace profconv::json {

struct Stream::State {
  using Until = SeparatorScan::Until;
  static constexpr size_t kNone = absl::string_view::npos;

  State(Input& input, MemoryBudget& budget, int thread_count)
      : window(input, budget), memory(budget), threads(thread_count), batches(thread_count + 1) {}

  // The error for whatever is next in the window, which the grammar does not allow there.
  absl::Status Unexpected() {
    if (!window.SkipBlanks()) return window.Fail(CutShortError());
    return window.Fail(ErrorAt(window.PlaceOf(0), window.text(), "the JSON is malformed"));
  }

  bool Accept(char wanted) {
    if (!window.SkipBlanks() || window.text()[0] != wanted) return false;
    window.Drop(1);
    return true;
  }

  // Reads a key and its colon.
  absl::StatusOr<std::string> TakeKey() {
    if (!Accept('"')) return Unexpected();
    size_t size = 0;
    for (bool escaped = false;; ++size) {
      if (size == window.text().size() && !window.Extend()) return window.Fail(CutShortError());
      if (!escaped && window.text()[size] == '"') break;
      escaped = !escaped && window.text()[size] == '\\';
    }
    std::string key(window.text().substr(0, size));
    window.Drop(size + 1);
    if (!Accept(':')) return Unexpected();
    return key;
  }

  // The length of the whole items that the window starts with, up to a separator. It is one item
  // for kFirstSeparator. kNone if the input ends first.
  size_t LengthOfItems(Until until) {
    SeparatorScan scan(until);
    for (size_t done = 0; done < window.text().size() || window.Extend();) {
      const absl::string_view part = window.text().substr(done, Window::kStepBytes);
      const SeparatorScan::Found found = scan.Next(part);
      if (found.stop != kNone) return done + found.stop;
      if (found.last_comma != kNone) return done + found.last_comma;
      done += part.size();
    }
    return kNone;
  }

  absl::Status SkipValue() {
    SeparatorScan scan(Until::kFirstSeparator);
    do {
      const size_t stop = scan.Next(window.text()).stop;
      window.Drop(std::min(stop, window.text().size()));
      if (stop != kNone) return absl::OkStatus();
    } while (window.Extend());
    return window.Fail(CutShortError());
  }

  // The error for the one item in the first `size` bytes of the window, which did not parse.
  absl::Status Explain(simdjson::error_code error, size_t size, size_t max_nesting) {
    return window.Fail(ExplainItem(error, window.PlaceOf(0), window.text(), size, max_nesting));
  }

  Batch& BatchOf(size_t task) {
    std::unique_ptr<Batch>& batch = batches[task % batches.size()];
    if (batch == nullptr) batch = std::make_unique<Batch>(memory);
    return *batch;
  }

  Window window;
  MemoryBudget& memory;
  const int threads;
  simdjson::dom::parser parser;
  std::vector<std::unique_ptr<Batch>> batches;  // One for each task in flight.
};

// Visits the items of an array. Tasks cut their batches from the window in turn, and parse them
// side by side.
class Stream::ArrayWalk {
 public:
  ArrayWalk(State& state, absl::string_view name, absl::Span<const absl::string_view> keys,
            VisitMembers visit)
      : state_(state), window_(state.window), name_(name), keys_(keys), visit_(visit) {}

  // Returns the line of a last item that is cut, or 0.
  absl::StatusOr<int64_t> Run(bool may_be_open) && {
    if (!state_.Accept('[')) return InputError(absl::StrCat(name_, " is not an array"));
    if (state_.Accept(']')) return 0;
    // Most arrays are not worth starting threads for.
    constexpr size_t kBatchesAlone = 4;
    VisitBatches(0, kBatchesAlone, 1);
    if (status_.ok() && end_ == End::kNotYet) VisitBatches(kBatchesAlone, SIZE_MAX, state_.threads);
    RETURN_IF_ERROR(status_);
    if (end_ == End::kOfItems)
      return state_.Accept(']') ? absl::StatusOr<int64_t>(0) : state_.Unexpected();
    if (!may_be_open) return window_.Fail(CutShortError());
    return VisitRest();
  }

 private:
  enum class End { kNotYet, kOfItems, kOfInput };

  void VisitBatches(size_t first, size_t count, int threads) {
    RunInOrder(count, threads, threads == 1 ? 1 : state_.batches.size(),
               [&](size_t task) -> CommitStep {
                 Batch* batch = nullptr;
                 absl::Status cut;
                 {
                   cutting_.WaitFor(first + task);
                   const absl::Cleanup pass = [&] { cutting_.Pass(); };
                   if (end_ != End::kNotYet) return [] { return false; };
                   cut = Cut(*(batch = &state_.BatchOf(threads == 1 ? 0 : task)));
                 }
                 batch->Parse(keys_);
                 return [this, batch, cut] {
                   status_ = batch->Visit(name_, index_, visit_);
                   if (status_.ok()) syntax_ = status_ = batch->fault().ok() ? cut : batch->fault();
                   return status_.ok();
                 };
               });
    window_.Fail(syntax_).IgnoreError();
  }

  // Moves the next whole items to `batch`, and drops a comma after them.
  absl::Status Cut(Batch& batch) {
    end_ = End::kOfInput;
    const size_t size =
        window_.SkipBlanks() ? state_.LengthOfItems(State::Until::kClosingBracket) : State::kNone;
    const absl::string_view items = window_.text().substr(0, size != State::kNone ? size : 0);
    RETURN_IF_ERROR(window_.Fail(batch.Assign(items, window_.PlaceOf(0))));
    if (size == State::kNone) return absl::OkStatus();
    if (size == 0) return state_.Unexpected();
    window_.Drop(size);
    end_ = state_.Accept(',') ? End::kNotYet : End::kOfItems;
    return absl::OkStatus();
  }

  // For what follows the last comma of an array that is never closed.
  absl::StatusOr<int64_t> VisitRest() {
    const absl::string_view text = window_.text();
    Batch& batch = state_.BatchOf(0);
    RETURN_IF_ERROR(window_.Fail(batch.Assign(text, window_.PlaceOf(0))));
    const bool whole = batch.Parse(keys_);
    if (whole) RETURN_IF_ERROR(batch.Visit(name_, index_, visit_));
    // What is not the start of a good item is damage further up, which may hide many items.
    if (!whole && OutlineOf(absl::StrCat("[", absl::StripTrailingAsciiWhitespace(text))).shape !=
                      Outline::Shape::kOpen)
      return state_.Explain(simdjson::TAPE_ERROR, text.size(), kMaxJsonNesting);
    const int64_t cut_line = whole ? 0 : window_.PlaceOf(0).line;
    window_.Drop(text.size());
    return cut_line;
  }

  State& state_;
  Window& window_;
  const absl::string_view name_;
  const absl::Span<const absl::string_view> keys_;
  const VisitMembers visit_;

  Turnstile cutting_;  // Guards the window, and:
  End end_ = End::kNotYet;

  // For the task whose turn it is to visit.
  size_t index_ = 0;
  absl::Status status_;
  absl::Status syntax_;  // status_, if the JSON is at fault.
};

Stream::Stream(Input& input, MemoryBudget& memory, int threads)
    : state_(std::make_unique<State>(input, memory, threads)) {}

Stream::~Stream() = default;

bool Stream::At(char first) {
  return state_->window.SkipBlanks() && state_->window.text()[0] == first;
}

absl::Status Stream::ForEachChild(char closer, absl::FunctionRef<absl::Status()> take_child) {
  if (state_->Accept(closer)) return absl::OkStatus();
  do {
    RETURN_IF_ERROR(take_child());
  } while (state_->Accept(','));
  return state_->Accept(closer) ? absl::OkStatus() : state_->Unexpected();
}

absl::Status Stream::VisitOrSkip(absl::FunctionRef<absl::Status()> visit) {
  Window& window = state_->window;
  if (!window.SkipBlanks() || At(',') || At(']') || At('}')) return state_->Unexpected();
  const uint64_t start = window.offset();
  RETURN_IF_ERROR(visit());
  return window.offset() == start ? state_->SkipValue() : absl::OkStatus();
}

absl::Status Stream::ForEachMember(absl::FunctionRef<absl::Status(absl::string_view key)> visit) {
  if (!state_->Accept('{')) {
    if (!state_->window.SkipBlanks()) return state_->Unexpected();
    return state_->window.Fail(
        ErrorAt(state_->window.PlaceOf(0), state_->window.text(), "a JSON object was expected"));
  }
  return ForEachChild('}', [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::string key, state_->TakeKey());
    return VisitOrSkip([&] { return visit(key); });
  });
}

absl::Status Stream::ForEachLargeItem(absl::string_view name,
                                      absl::FunctionRef<absl::Status()> visit) {
  if (!state_->Accept('[')) return InputError(absl::StrCat(name, " is not an array"));
  size_t index = 0;
  return ForEachChild(']', [&] {
    absl::Status status = VisitOrSkip(visit);
    if (!status.ok() && state_->window.failure().ok())
      status = ErrorInItem(name, absl::StrCat(index), status);
    ++index;
    return status;
  });
}

absl::Status Stream::ForEachItem(absl::string_view name, Visit visit) {
  return ForEachItem(name, {}, [&](const Value& item, absl::Span<const Value> /*members*/) {
    return visit(item);
  });
}

absl::Status Stream::ForEachItem(absl::string_view name, absl::Span<const absl::string_view> keys,
                                 VisitMembers visit) {
  if (At('n')) {
    Document null;
    return Take(null);
  }
  return ArrayWalk(*state_, name, keys, visit).Run(/*may_be_open=*/false).status();
}

absl::StatusOr<int64_t> Stream::ForEachItemOfOpenArray(absl::string_view name,
                                                       absl::Span<const absl::string_view> keys,
                                                       VisitMembers visit) {
  return ArrayWalk(*state_, name, keys, visit).Run(/*may_be_open=*/true);
}

absl::Status Stream::Take(Document& document, size_t max_nesting) {
  Window& window = state_->window;
  window.SkipBlanks();
  const size_t size = state_->LengthOfItems(State::Until::kFirstSeparator);
  if (size == State::kNone) return window.Fail(CutShortError());
  if (size == 0) return state_->Unexpected();
  // An empty document takes a few allocations too.
  constexpr size_t kFixedBytes = 512;
  document = Document();
  Document::Tape& tape = *document.tape_;
  tape.charge = MemoryCharge(&state_->memory);
  RETURN_IF_ERROR(window.Fail(tape.charge.Set(kFixedBytes + size * kParserBytesPerByte)));
  if (const simdjson::error_code error =
          ParseItems(window.mutable_text(), size, max_nesting, state_->parser, tape.document))
    return state_->Explain(error, size, max_nesting);
  tape.root = ValueOf(tape.document.root()).At(0);
  window.Drop(size);
  return absl::OkStatus();
}

absl::Status Stream::ExpectEnd() {
  Window& window = state_->window;
  if (!window.SkipBlanks()) return window.failure();
  return window.Fail(ErrorAt(window.PlaceOf(0), window.text(), "text follows the JSON"));
}

}  // namespace profconv::json
