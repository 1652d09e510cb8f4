// What the kernels work on. Each kernel is one everyday idiom, and gives the same checksum in every round.
const kernels = {};
const range = (n, f) => Array.from({ length: n }, (_, i) => f(i));
const words = range(400, i => 'w' + ((i * 7919) % 997).toString(36) + 'abcdefg'.slice(i % 7));
const text = words.join(' ');
const numbers = range(1000, i => (i * 7919) % 1009);
const records = range(300, i => ({
  id: i,
  name: words[i],
  price: i * 1.25,
  tags: [words[i], words[i + 1]],
  open: i % 3 == 0,
}));
const shapes = range(24, i => {
  const o = { ['k' + i]: i };
  o.type = i;
  o.area = function () {
    return this.type + 1;
  };
  return o;
});
