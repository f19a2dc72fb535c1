#include "converters/symbols/offers.h"

#include "converters/base/escape.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/io/file_tree.h"

#if PROFCONV_HAS_LIBDW
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/symbols/finder.h"
#endif

namespace profconv::symbols {

absl::StatusOr<std::unique_ptr<OfferingHost>> OfferingHost::Of(const Host& base,
                                                               const Offers& offers,
                                                               DownloadProgress progress) {
  std::unique_ptr<OfferingHost> host(new OfferingHost(base));
  for (const std::string& path : offers.paths) {
    const FileFacts facts = Examine(path);
    if (facts.is_regular) {
      host->paths_.insert(path);
    } else if (!facts.is_folder) {
      return UsageError(
          absl::StrCat("--symbols ", Printable(path), ": there is no such file or folder"));
    }
    // Debug files are often kept in these two, which a listing passes over as hidden.
    for (const std::string& folder :
         {path, JoinPaths(path, ".build-id"), JoinPaths(path, ".debug")}) {
      if (!Examine(folder).is_folder) continue;
      for (const TreeEntry& entry : ListTree(folder, [](const TreeEntry&) { return true; })) {
        if (entry.facts.is_regular) host->paths_.insert(JoinPaths(folder, entry.path));
      }
    }
  }
  for (const std::string& path : host->paths_) host->by_name_[BaseName(path)].push_back(path);
  if (offers.debuginfod) {
    ASSIGN_OR_RETURN(host->servers_, Debuginfod::Connect(base, std::move(progress)));
  }
  return host;
}

std::vector<std::string> OfferingHost::OfferedWithBuildId(
    [[maybe_unused]] absl::string_view id) const {
#if PROFCONV_HAS_LIBDW
  std::call_once(indexed_, [&] {
    const Finder finder(*this);
    for (const std::string& path : paths_) {
      if (const std::unique_ptr<ElfFile> file = finder.Open(path);
          file != nullptr && !file->build_id().empty())
        by_build_id_[SignificantDigits(file->build_id())].push_back(path);
    }
  });
  if (const auto found = by_build_id_.find(SignificantDigits(id)); found != by_build_id_.end())
    return found->second;
#endif
  return {};
}

std::vector<std::string> OfferingHost::OfferedWithName(absl::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : std::vector<std::string>();
}

}  // namespace profconv::symbols
