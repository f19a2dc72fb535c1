#include "converters/common/xml/parser.h"

#include <expat.h>

#include <cstring>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::xml {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;
// expat scans an unfinished tag or comment again with each chunk, so a longer one would take
// quadratic time.
constexpr int64_t kMaxTokenBytes = int64_t{16} << 20;
constexpr int kMaxNesting = 256;  // The formats that are read need seven.
// expat keeps each distinct name of an element or an attribute, outside the budget.
constexpr size_t kMaxNameBytes = 256;

bool HasLongName(const char* element, const char** attributes) {
  for (; *attributes != nullptr; attributes += 2) {
    if (std::strlen(*attributes) > kMaxNameBytes) return true;
  }
  return std::strlen(element) > kMaxNameBytes;
}

class Parser {
 public:
  // The engine has decoded the text, so a declaration of another encoding is overruled.
  explicit Parser(Handler& handler)
      : handler_(handler), expat_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), OnStart, OnEnd);
    XML_SetCharacterDataHandler(expat_.get(), [](void* parser, const char* text, int size) {
      static_cast<Parser*>(parser)->text_.append(text, size);
    });
    XML_SetEntityDeclHandler(expat_.get(), [](void* parser, auto...) {
      static_cast<Parser*>(parser)->Check(InputError("XML that declares entities is not read"));
    });
    // expat would add each declared default to every element, and compare them all.
    XML_SetAttlistDeclHandler(expat_.get(), [](void* parser, auto...) {
      static_cast<Parser*>(parser)->Check(InputError("XML that declares attributes is not read"));
    });
    XML_SetStartDoctypeDeclHandler(expat_.get(), [](void* parser, const char* root, auto...) {
      static_cast<Parser*>(parser)->handler_.Doctype(root);
    });
    XML_SetSkippedEntityHandler(expat_.get(), [](void* parser, const char*, int) {
      static_cast<Parser*>(parser)->Check(InputError("the XML uses an entity that is not defined"));
    });
  }

  size_t held_bytes() const { return text_.capacity(); }

  absl::Status Feed(absl::string_view bytes, bool last) {
    fed_ += std::ssize(bytes);
    if (XML_Parse(expat_.get(), bytes.data(), static_cast<int>(bytes.size()), last) !=
        XML_STATUS_OK) {
      if (!status_.ok()) return status_;
      if (last) return InputError(line(), "the XML is cut short: its elements do not end");
      return InputError(line(), absl::StrCat("the XML is damaged: ",
                                             XML_ErrorString(XML_GetErrorCode(expat_.get()))));
    }
    if (fed_ - XML_GetCurrentByteIndex(expat_.get()) <= kMaxTokenBytes) return absl::OkStatus();
    return InputError(line(), "an XML tag or comment is longer than 16 MiB");
  }

 private:
  static void OnStart(void* data, const char* name, const char** attributes) {
    Parser& parser = *static_cast<Parser*>(data);
    parser.text_.clear();
    if (++parser.depth_ > kMaxNesting)
      parser.Check(InputError(absl::StrCat("XML elements nest more than ", kMaxNesting, " deep")));
    if (HasLongName(name, attributes))
      parser.Check(
          InputError(absl::StrCat("an XML name is longer than ", kMaxNameBytes, " bytes")));
    if (parser.status_.ok()) parser.Check(parser.handler_.Start({name, attributes}));
  }

  static void OnEnd(void* data, const char* name) {
    Parser& parser = *static_cast<Parser*>(data);
    --parser.depth_;
    if (parser.status_.ok()) parser.Check(parser.handler_.End(name, parser.text_));
    parser.text_.clear();
  }

  int64_t line() const { return static_cast<int64_t>(XML_GetCurrentLineNumber(expat_.get())); }

  void Check(const absl::Status& status) {
    if (status.ok() || !status_.ok()) return;
    status_ = InputError(line(), status.message());
    XML_StopParser(expat_.get(), XML_FALSE);
  }

  Handler& handler_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> expat_;
  std::string text_;
  absl::Status status_;
  int64_t fed_ = 0;
  int depth_ = 0;
};

struct RootFinder final : Handler {
  // The parser may refuse the declarations that follow. The reader then says why.
  void Doctype(absl::string_view root) override { name = std::string(root); }
  absl::Status Start(const Tag& tag) override {
    name = std::string(tag.name);
    return absl::CancelledError();
  }
  absl::Status End(absl::string_view, absl::string_view) override { return absl::OkStatus(); }

  std::string name;
};

}  // namespace

absl::string_view Tag::operator[](absl::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (attribute == pair[0]) return pair[1];
  }
  return {};
}

absl::Status Parse(Input& input, Handler& handler, MemoryBudget& memory) {
  Parser parser(handler);
  MemoryCharge charge(&memory);
  // XML allows nothing before its declaration, but a copied text often starts with an empty line.
  for (bool first = true;; first = false) {
    ASSIGN_OR_RETURN(const absl::string_view chunk, input.Peek(kChunkBytes));
    RETURN_IF_ERROR(
        parser.Feed(first ? absl::StripLeadingAsciiWhitespace(chunk) : chunk, chunk.empty()));
    if (chunk.empty()) return absl::OkStatus();
    input.Skip(chunk.size());
    RETURN_IF_ERROR(charge.Set(parser.held_bytes()));
  }
}

void ParseHead(absl::string_view head, Handler& handler) {
  head = absl::StripLeadingAsciiWhitespace(head);
  if (absl::StartsWith(head, "<")) Parser(handler).Feed(head, false).IgnoreError();
}

std::string RootElement(absl::string_view head) {
  RootFinder finder;
  ParseHead(head, finder);
  return finder.name;
}

}  // namespace profconv::xml
