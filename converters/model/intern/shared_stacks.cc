#include "converters/model/intern/shared_stacks.h"

#include "converters/base/pages.h"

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

StackId SharedStacks::AddRows(Node node) {
  StackId stack = 0;
  size_t count = 0;
  while ((stack = rows_[node].link) == 0 && node != 0) {
    Row* const last = &rows_[node];
    Row* before = last - 1;
    while (before->frame != 0 && before->link == 0) --before;
    count += unnumbered_.emplace_back(before + 1, last - before).size();
    node = before->frame != 0 ? node - (last - before) : before->link;
  }
  ir::Stacks& table = *builder_.stack_table_;
  StackId next = table.parent_size();
  MakeRoom(*table.mutable_parent(), count);
  MakeRoom(*table.mutable_location(), count);
  StackId* parents = table.mutable_parent()->AddNAlreadyReserved(static_cast<int>(count));
  uint32_t* frames = table.mutable_location()->AddNAlreadyReserved(static_cast<int>(count));
  for (; !unnumbered_.empty(); unnumbered_.pop_back()) {
    for (Row& row : unnumbered_.back()) {
      *parents++ = stack;
      *frames++ = row.frame;
      row.link = stack = next++;
    }
  }
  builder_.ChargeAtRow(next, count);
  return stack;
}

}  // namespace profconv
