#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "converters/model/builder.h"
#include "converters/model/profile.h"

namespace profconv {

// The metadata of a merge. Each field is a sum, an extreme, a union, or what all inputs agree on,
// so that neither order nor grouping matters.
class MergedMetadata {
 public:
  void Add(const Profile& profile);
  // Sets all but the default sample type.
  void WriteTo(ProfileBuilder& builder) const;

 private:
  bool empty_ = true;
  bool incomplete_ = false;
  std::string format_;
  std::vector<std::string> header_;
  std::pair<std::string, std::string> period_type_and_unit_;
  std::pair<std::string, std::string> drop_and_keep_frames_;
  std::string doc_url_;
  std::set<std::string> comments_;
  std::map<std::string, int64_t> declared_;
  int64_t time_ = 0;
  int64_t duration_ = 0;
  int64_t period_ = 0;
};

}  // namespace profconv
