#include "converters/formats/ir/reader.h"
#include "converters/formats/ir/writer.h"

namespace profconv {

Format IrFormat() {
  return {
      .name = "ir",
      .description = "profconv's own format, which keeps all that any other has",
      .extensions = {".pcir"},
      .file_reader = {pcir::Detect, pcir::Read},
      .writer = {
          .needs = Detail::All(), .binary = true, .shows_both_sides = true, .write = pcir::Write}};
}

}  // namespace profconv
