#include "converters/symbols/finder.h"

#include <elfutils/libdwelf.h>

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/io/gzip.h"

namespace profconv::symbols {
namespace {

constexpr absl::string_view kDebugFolder = "/usr/lib/debug";

std::optional<uint32_t> CrcOf(const RegularFile& file) {
  uint32_t crc = 0;
  const bool whole = file.ForEachPiece([&](absl::string_view piece) { crc = Crc32(crc, piece); });
  return whole ? std::optional(crc) : std::nullopt;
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
  for (const std::string& place : places) {
    std::unique_ptr<ElfFile> file = OpenIf(place, build_id);
    if (file != nullptr && !file->IsDebugOnly()) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> Finder::DebugFileOf(const ElfFile& code, absl::string_view path) const {
  const std::string& id = code.build_id();
  std::vector<std::string> places;
  if (!id.empty()) {
    places = {BuildIdPath(Rooted(kDebugFolder), id, ".debug"),
              BuildIdPath(kDebugFolder, id, ".debug"), Cached(id, "debug"),
              Rooted(absl::StrCat(kDebugFolder, path, ".debug")),
              Rooted(absl::StrCat(kDebugFolder, path))};
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(code.handle(), &checksum)) {
    const absl::string_view folder = path.substr(0, path.rfind('/') + 1);
    places.push_back(Rooted(absl::StrCat(folder, link)));
    places.push_back(Rooted(absl::StrCat(folder, ".debug/", link)));
    places.push_back(Rooted(absl::StrCat(kDebugFolder, folder, link)));
  }
  for (const std::string& place : places) {
    std::unique_ptr<ElfFile> file = Open(place);
    if (file == nullptr || file->Find(".gnu_debuglink") != nullptr) continue;  // The binary itself.
    if (id.empty() ? CrcOf(*file->file()) == checksum : file->build_id() == id) return file;
  }
  return nullptr;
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
  return nullptr;
}

}  // namespace profconv::symbols
