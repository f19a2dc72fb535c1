// Writes a message piece by piece, so that the large ones inside it are never held in memory.
#pragma once

#include "absl/functional/function_ref.h"
#include "converters/formats/otlp/message.h"
#include "converters/io/output.h"

namespace profconv::otlp {

class Outlet {
 public:
  virtual ~Outlet() = default;
  // Starts a field that holds a message.
  virtual void Open(int number) = 0;
  virtual void Close() = 0;
  // Adds whole fields to the innermost message that is open.
  virtual void Add(const Draft& fields) = 0;
};

// Writes the wire format. A message's size comes before it, so `emit` is called twice.
void WriteAsWire(absl::FunctionRef<void(Outlet&)> emit, Output& out);

}  // namespace profconv::otlp
