// flags: --max-heap 64M
// exit: 3
// The frames of an error count toward the heap limit.
const kept = [];
(function nest(depth) {
  if (depth > 0) nest(depth - 1);
  else for (;;) kept.push(Error());
})(12);
