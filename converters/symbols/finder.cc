#include "converters/symbols/finder.h"

#include <elfutils/libdwelf.h>

#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/path.h"
#include "converters/io/gzip.h"
#include "converters/symbols/dwarf_file.h"

namespace profconv::symbols {
namespace {

constexpr absl::string_view kDebugFolder = "/usr/lib/debug";

std::optional<uint32_t> CrcOf(const RegularFile& file) {
  uint32_t crc = 0;
  const bool whole = file.ForEachPiece([&](absl::string_view piece) { crc = Crc32(crc, piece); });
  return whole ? std::optional(crc) : std::nullopt;
}

// The proof that a file is an unstripped copy of a binary that has no build id.
bool HaveSameCode(const ElfFile& a, const ElfFile& b) {
  const Section* first = a.Find(".text");
  const Section* second = b.Find(".text");
  return first != nullptr && second != nullptr && first->header.sh_addr == second->header.sh_addr &&
         first->header.sh_size == second->header.sh_size && !a.Contents(*first).empty() &&
         a.Contents(*first) == b.Contents(*second);
}

std::string BuildIdPath(absl::string_view folder, absl::string_view id, absl::string_view suffix) {
  return absl::StrCat(folder, "/.build-id/", id.substr(0, 2), "/", absl::ClippedSubstr(id, 2),
                      suffix);
}

}  // namespace

Finder::Finder(const Host& host, std::string root, std::string cache)
    : host_(host), root_(std::move(root)), cache_(std::move(cache)) {
  if (cache_.empty()) cache_ = host.Variable("HOME") + "/.debug";
}

std::string Finder::Rooted(absl::string_view path) const { return absl::StrCat(root_, path); }

std::string Finder::Cached(absl::string_view build_id, absl::string_view name) const {
  return BuildIdPath(cache_, build_id, absl::StrCat("/", name));
}

std::unique_ptr<ElfFile> Finder::Open(const std::string& path) const {
  absl::StatusOr<RegularFile> file = host_.Open(path);
  // The files of /proc have a size of 0. Reading one can wait for ever, or use up its content.
  return file.ok() && file->size() > 0 ? ElfFile::Of(*std::move(file)) : nullptr;
}

std::unique_ptr<ElfFile> Finder::OpenIf(const std::string& path, absl::string_view build_id) const {
  std::unique_ptr<ElfFile> file = Open(path);
  return file != nullptr && SameBuildId(file->build_id(), build_id) ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> Finder::ByBuildId(absl::string_view path,
                                           absl::string_view build_id) const {
  std::vector<std::string> places;
  if (absl::StartsWith(path, "/")) places = {Rooted(path), std::string(path)};
  places.push_back(Cached(build_id, absl::StartsWith(path, "[vdso") ? "vdso" : "elf"));
  places.push_back(BuildIdPath(cache_, build_id, ""));  // Before perf 4.8.
  places.push_back(BuildIdPath(Rooted("/usr/lib"), build_id, ""));
  absl::c_copy(host_.OfferedWithBuildId(build_id), std::back_inserter(places));
  for (const std::string& place : places) {
    std::unique_ptr<ElfFile> file = OpenIf(place, build_id);
    if (file != nullptr && !file->IsDebugOnly()) return file;
  }
  const std::string id(build_id);
  if (auto file = OpenIf(host_.Download(Host::Artifact::kBinary, id, path), id)) return file;
  for (const std::string& place : PlacesOfDebugFile(id)) {
    if (auto file = OpenIf(place, id)) return file;
  }
  return OpenIf(host_.Download(Host::Artifact::kDebugFile, id, path), id);
}

std::unique_ptr<ElfFile> Finder::ByName(absl::string_view path) const {
  std::unique_ptr<ElfFile> found;
  for (const std::string& place : host_.OfferedWithName(BaseName(path))) {
    std::unique_ptr<ElfFile> file = Open(place);
    if (file == nullptr || file->IsDebugOnly()) continue;
    if (found != nullptr && !HaveSameCode(*found, *file)) return nullptr;
    found = std::move(file);
  }
  return found;
}

std::vector<std::string> Finder::PlacesOfDebugFile(absl::string_view build_id) const {
  std::vector<std::string> places = host_.OfferedWithBuildId(build_id);
  places.insert(places.end(), {BuildIdPath(Rooted(kDebugFolder), build_id, ".debug"),
                               BuildIdPath(kDebugFolder, build_id, ".debug"),
                               Cached(build_id, "debug"), Cached(build_id, "elf")});
  return places;
}

std::unique_ptr<ElfFile> Finder::DebugFileOf(const ElfFile& code, absl::string_view path) const {
  const std::string& id = code.build_id();
  std::vector<std::string> places = host_.OfferedWithName(BaseName(path));
  if (!id.empty()) {
    places = PlacesOfDebugFile(id);
    places.push_back(Rooted(absl::StrCat(kDebugFolder, path, ".debug")));
    places.push_back(Rooted(absl::StrCat(kDebugFolder, path)));
  }
  GElf_Word checksum = 0;
  const char* link = dwelf_elf_gnu_debuglink(code.handle(), &checksum);
  if (link != nullptr) {
    const absl::string_view folder = path.substr(0, path.rfind('/') + 1);
    places.push_back(Rooted(absl::StrCat(folder, link)));
    places.push_back(Rooted(absl::StrCat(folder, ".debug/", link)));
    places.push_back(Rooted(absl::StrCat(kDebugFolder, folder, link)));
    absl::c_copy(host_.OfferedWithName(link), std::back_inserter(places));
  }
  const auto belongs = [&](const ElfFile& file) {
    if (!id.empty()) return file.build_id() == id;
    return (link != nullptr && CrcOf(*file.file()) == checksum) || HaveSameCode(code, file);
  };
  std::unique_ptr<ElfFile> with_symbols;
  for (const std::string& place : places) {
    std::unique_ptr<ElfFile> file = Open(place);
    if (file == nullptr || !belongs(*file)) continue;
    if (DwarfFile::Has(*file, DwarfFile::Part::kSources)) return file;
    if (with_symbols == nullptr && file->HasSymbolTable()) with_symbols = std::move(file);
  }
  std::unique_ptr<ElfFile> fetched =
      OpenIf(host_.Download(Host::Artifact::kDebugFile, id, path), id);
  return fetched != nullptr ? std::move(fetched) : std::move(with_symbols);
}

std::unique_ptr<ElfFile> Finder::SharedDebugFile(absl::string_view link) const {
  const absl::string_view path = link.substr(0, link.find('\0'));
  const std::string id = absl::BytesToHexString(absl::ClippedSubstr(link, path.size() + 1));
  // A relative path leads from the debug file up to /usr/lib/debug/.dwz.
  const absl::string_view in_dwz = absl::ClippedSubstr(path, path.find("/.dwz/"));
  for (const std::string& place :
       {Rooted(path), Rooted(absl::StrCat(kDebugFolder, in_dwz)),
        BuildIdPath(Rooted(kDebugFolder), id, ".debug"), BuildIdPath(kDebugFolder, id, ".debug")}) {
    if (std::unique_ptr<ElfFile> file = OpenIf(place, id)) return file;
  }
  for (const std::string& place : host_.OfferedWithBuildId(id)) {
    if (std::unique_ptr<ElfFile> file = OpenIf(place, id)) return file;
  }
  return OpenIf(host_.Download(Host::Artifact::kDebugFile, id, path), id);
}

}  // namespace profconv::symbols
