#include "converters/commands/naming.h"

#include <cstdint>

#include "converters/base/status.h"
#include "converters/symbols/bundles.h"
#include "converters/symbols/naming.h"

namespace profconv {
namespace {

absl::Status NameSection([[maybe_unused]] const Format& format, const ReadOptions& options,
                         Profile& profile, Diagnostics& diagnostics) {
  const Host& host = *options.host;
#if PROFCONV_HAS_LIBDW
  if (format.leaves_addresses)
    RETURN_IF_ERROR(
        symbols::NameAddresses(host, options.blocks.ThreadCount(), profile, diagnostics));
#endif
  return host.has_offers() ? symbols::ApplySourceMaps(host, profile, diagnostics)
                           : absl::OkStatus();
}

}  // namespace

absl::Status OfferSymbols(const symbols::Offers& offers, ConvertOptions& options) {
  if (offers.empty()) return absl::OkStatus();
  const auto progress = [observer = options.observer](absl::string_view name, int64_t done,
                                                      int64_t total) {
    if (observer != nullptr) observer->Download(name, done, total);
  };
  ASSIGN_OR_RETURN(options.offers, symbols::OfferingHost::Of(*options.read.host, offers, progress));
  options.read.host = options.offers.get();
  return absl::OkStatus();
}

absl::Status NameFrames(const ConvertOptions& options, ReadResult& result) {
  RETURN_IF_ERROR(NameSection(result.format(), options.read, result.profile, result.diagnostics));
  for (ReadResult::Other& other : result.others)
    RETURN_IF_ERROR(NameSection(*result.sections[other.index].format, options.read, other.profile,
                                other.diagnostics));
  if (options.offers != nullptr && options.offers->timed_out()) {
    result.diagnostics.Report(
        Code::kMissingSymbols,
        "the debuginfod servers did not answer in time; set DEBUGINFOD_TIMEOUT to more seconds");
  }
  return absl::OkStatus();
}

}  // namespace profconv
