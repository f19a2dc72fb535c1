#include "converters/common/json/stream.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converters/base/background.h"
#include "converters/base/status.h"
#include "converters/common/json/parser.h"
#include "converters/common/json/separators.h"
#include "converters/common/json/window.h"
#include "converters/text/json_outline.h"

namespace profconv::json {

namespace {

// JavaScript writes half a surrogate pair as an escape, where a string was cut inside a character.
// simdjson refuses that, so each becomes the escape of U+FFFD. False if there is none.
bool ReplaceLoneSurrogates(char* bytes, size_t size) {
  constexpr size_t kEscapeBytes = 6;
  const absl::string_view text(bytes, size);
  const auto is_half = [&](size_t at, absl::string_view second_digits) {
    return at + kEscapeBytes <= size && absl::StartsWithIgnoreCase(text.substr(at), "\\ud") &&
           absl::StrContains(second_digits, absl::ascii_tolower(text[at + 3]));
  };
  bool replaced = false;
  for (size_t at = text.find('\\'); at != text.npos; at = text.find('\\', at + 2)) {
    if (is_half(at, "89ab") && is_half(at + kEscapeBytes, "cdef")) {
      at += kEscapeBytes;
    } else if (is_half(at, "89abcdef")) {
      std::copy_n("fffd", 4, bytes + at + 2);
      replaced = true;
    }
  }
  return replaced;
}

// JSON sets no limit on integers, but simdjson refuses those beyond 64 bits. So the last three
// digits of each become "e03". False if there is none.
bool RoundHugeIntegers(char* bytes, size_t size) {
  static const RE2* const token =
      new RE2(R"re((?s)"(?:[^"\\]|\\.)*"|(-?[0-9][-+.eE0-9]*))re", RE2::Latin1);
  bool rounded = false;
  re2::StringPiece rest(bytes, size);
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, *token, &found);) {
    const absl::string_view number(found.data(), found.size());
    int64_t small = 0;
    uint64_t large = 0;
    if (number.size() < 19 || number.find_first_not_of("0123456789", 1) != number.npos ||
        absl::SimpleAtoi(number, &small) || absl::SimpleAtoi(number, &large))
      continue;
    std::copy_n("e03", 3, bytes + (number.end() - bytes) - 3);
    rounded = true;
  }
  return rounded;
}

}  // namespace

struct Stream::State {
  using Until = SeparatorScan::Until;
  static constexpr size_t kNone = absl::string_view::npos;

  State(Input& input, MemoryBudget& budget, int threads)
      : window(input, budget), memory(budget), batch_charge(&budget), background(threads > 1) {}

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

  // Parses the first `size` bytes of the window as the items of an array.
  simdjson::error_code ParseItems(size_t size, size_t max_nesting, simdjson::dom::document& items) {
    char* const text = window.mutable_text();
    const char before = std::exchange(text[-1], '[');
    const char after = std::exchange(text[size], ']');
    const auto parse = [&] {
      return ParsePadded({text - 1, size + 2}, max_nesting, parser, items);
    };
    simdjson::error_code error = parse();
    if (error != simdjson::SUCCESS &&
        (int{ReplaceLoneSurrogates(text, size)} | int{RoundHugeIntegers(text, size)}) != 0)
      error = parse();
    text[-1] = before;
    text[size] = after;
    return error;
  }

  // The error for the one item in the first `size` bytes of the window, which did not parse.
  absl::Status Explain(simdjson::error_code error, size_t size, size_t max_nesting) {
    const std::string bracketed = absl::StrCat("[", window.text().substr(0, size), "]");
    const Outline outline = OutlineOf(bracketed);
    const bool malformed = outline.shape == Outline::Shape::kMalformed;
    const size_t at = malformed ? std::min(outline.text.size() - 1, size) : 0;
    return window.Fail(ErrorAt(window.PlaceOf(at), window.text().substr(at),
                               malformed ? "the JSON is malformed" : CauseOf(error, max_nesting)));
  }

  // Parses the next items into `batch`, and leaves the window at the separator after them. False
  // if the input ends before any separator.
  absl::StatusOr<bool> NextBatch() {
    if (!window.SkipBlanks()) return false;
    const bool singly = window.offset() < parse_singly_until;
    const size_t size = LengthOfItems(singly ? Until::kFirstSeparator : Until::kClosingBracket);
    if (size == kNone) return false;
    if (size == 0) return Unexpected();
    RETURN_IF_ERROR(window.Fail(batch_charge.Set(size * kParserBytesPerByte)));
    if (const simdjson::error_code error = ParseItems(size, kMaxJsonNesting, batch)) {
      if (singly) return Explain(error, size, kMaxJsonNesting);
      // simdjson names no place, so go over the batch again to find the item at fault.
      parse_singly_until = window.offset() + size;
      return NextBatch();
    }
    window.Drop(size);
    return true;
  }

  // Parses all the rest of the window into `batch`. False if that is no whole item.
  absl::StatusOr<bool> LastBatch() {
    const size_t size = window.text().size();
    RETURN_IF_ERROR(window.Fail(batch_charge.Set(size * kParserBytesPerByte)));
    return ParseItems(size, kMaxJsonNesting, batch) == simdjson::SUCCESS;
  }

  absl::Status VisitBatch(absl::string_view name, size_t& index, Visit visit) const {
    const simdjson::dom::array items = visited.root().get_array().value_unsafe();
    for (const simdjson::dom::element item : items) {
      const absl::Status status = visit(ValueOf(item));
      if (!status.ok()) return ErrorInItem(name, absl::StrCat(index), status);
      ++index;
    }
    return absl::OkStatus();
  }

  Window window;
  MemoryBudget& memory;
  simdjson::dom::parser parser;
  simdjson::dom::document batch;
  simdjson::dom::document visited;  // The batch before.
  MemoryCharge batch_charge;
  uint64_t parse_singly_until = 0;  // An offset in the input.
  Background background;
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

absl::StatusOr<int64_t> Stream::VisitBatches(absl::string_view name, bool may_be_open,
                                             Visit visit) {
  Window& window = state_->window;
  if (!state_->Accept('[')) return InputError(absl::StrCat(name, " is not an array"));
  if (state_->Accept(']')) return 0;
  size_t index = 0;
  for (absl::StatusOr<bool> separated = state_->NextBatch(); !separated.ok() || *separated;) {
    RETURN_IF_ERROR(separated.status());
    std::swap(state_->batch, state_->visited);
    if (!state_->Accept(',')) {
      RETURN_IF_ERROR(state_->VisitBatch(name, index, visit));
      return state_->Accept(']') ? absl::StatusOr<int64_t>(0) : state_->Unexpected();
    }
    const auto next = std::make_shared<Background::Task>([&] { separated = state_->NextBatch(); });
    // The task refers to this frame, so it must not outlast it.
    const absl::Cleanup withdraw = [&] { next->Cancel(); };
    state_->background.Start(next);
    const absl::Status visited = state_->VisitBatch(name, index, visit);
    next->Finish();
    RETURN_IF_ERROR(visited);
  }
  if (!may_be_open) return window.Fail(CutShortError());
  ASSIGN_OR_RETURN(const bool whole, state_->LastBatch());
  std::swap(state_->batch, state_->visited);
  if (whole) RETURN_IF_ERROR(state_->VisitBatch(name, index, visit));
  // What is not the start of a good item is damage further up, which may hide many items.
  const std::string rest = absl::StrCat("[", absl::StripTrailingAsciiWhitespace(window.text()));
  if (!whole && OutlineOf(rest).shape != Outline::Shape::kOpen)
    return state_->Explain(simdjson::TAPE_ERROR, window.text().size(), kMaxJsonNesting);
  const int64_t cut_line = whole ? 0 : window.PlaceOf(0).line;
  window.Drop(window.text().size());
  return cut_line;
}

absl::Status Stream::ForEachItem(absl::string_view name, Visit visit) {
  if (At('n')) {
    Document null;
    return Take(null);
  }
  return VisitBatches(name, /*may_be_open=*/false, visit).status();
}

absl::StatusOr<int64_t> Stream::ForEachItemOfOpenArray(absl::string_view name, Visit visit) {
  return VisitBatches(name, /*may_be_open=*/true, visit);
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
  if (const simdjson::error_code error = state_->ParseItems(size, max_nesting, tape.document))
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
