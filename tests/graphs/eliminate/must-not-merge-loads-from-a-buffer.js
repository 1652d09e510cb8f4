// Two views of different types share their bytes.
// phases: inlined eliminate
// count: LoadTyped[Int32], 2 => 2
function f(words, bytes) {
  const first = words[0];
  bytes[1]++;
  return words[0] - first;
}
const words = new Int32Array(1);
const bytes = new Uint8Array(words.buffer);
for (let i = 0; i < 4; i++) f(words, bytes);
%OptimizeFunctionOnNextCall(f);
print(f(words, bytes));
