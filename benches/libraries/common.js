// Runs between each library and its driver: repeatable input, and a checksum of the output.
let seed = 12345;
function random(n) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return (seed >>> 8) % n;
}
function checksum(text, sum = 0) {
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) >>> 0;
  return sum;
}
const words = 'order invoice river stone market signal garden window copper engine letter harbor'.split(' ');
const word = () => words[random(words.length)];
const phrase = (n) => Array.from({ length: n }, word).join(' ');
