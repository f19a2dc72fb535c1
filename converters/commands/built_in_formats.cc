#include "converters/commands/built_in_formats.h"

namespace profconv {

#define PROFCONV_FORMAT(make) Format make();
#include "converters/formats/formats.def"
#undef PROFCONV_FORMAT

const FormatTable& BuiltInFormats() {
  static const FormatTable* const table = new FormatTable({
#define PROFCONV_FORMAT(make) make(),
#include "converters/formats/formats.def"
#undef PROFCONV_FORMAT
  });
  return *table;
}

}  // namespace profconv
