#pragma once

#include <stdexcept>

namespace profconv::v1 {

// What every function of the library throws when it fails. what() is for people, and is safe to
// print: "input:12: the JSON is cut short".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace profconv::v1
