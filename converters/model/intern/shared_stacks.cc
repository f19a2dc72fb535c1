#include "converters/model/intern/shared_stacks.h"

namespace profconv {

SharedStacks::Node SharedStacks::Lane::AddChain(Node caller, Frames frames) {
  // The row after a chain ends it, and is also the row before the next. Other threads may be
  // reading its frame, so only a fresh chunk has that written here.
  const Node before = cursor_.Reserve(3);
  frames = frames.subspan(0, cursor_.room() - 2);
  Row* row = &shared_.rows_[before];
  if (before % SharedRows<Row>::kChunkRows == 1) row->frame = 0;
  row->link = caller;
  for (const uint32_t frame : frames) *++row = {frame, 0};
  (++row)->frame = 0;
  cursor_.Advance(frames.size() + 1);
  return before + 1;
}

}  // namespace profconv
