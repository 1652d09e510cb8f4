// Look-ups in collections and by computed keys have short paths, which only ordinary receivers may take.
function warmed(f, usual, ...others) {
  for (let i = 0; i < 3000; i++) f(...usual);
  const attempt = (values) => { try { return String(f(...values)); } catch (error) { return error.name; } };
  console.log([usual, ...others].map(attempt).join(' | '));
}

class Doubling extends Map {
  get(key) { return super.get(key) * 2; }
}
const key = {}, entries = [[1, 10], [NaN, 20], [0, 30], ['ab', 40], [key, 50], [2n, 60]], map = new Map(entries);
warmed((m, k) => [m.get(k), m.has(k), m.size], [map, 1], [map, NaN], [map, -0], [map, 'a'.concat('b')], [map, key],
  [map, 1n + 1n], [map, '1'], [new Doubling(entries), 1], [Object.create(Map.prototype), 1], [new Set(), 1]);
warmed((m) => Map.prototype.get.call(m, 1), [map], [new Doubling(entries)], [new Set()], [{}], [1]);
warmed((s, k) => [s.has(k), s.size], [new Set([1]), 1], [new Set([0]), -0], [map, 1], [Object.create(Set.prototype), 1]);
warmed((m, k) => m.get(k), [new WeakMap([[key, 1]]), key], [new WeakMap(), 1], [map, key]);
warmed((m) => { const before = m.get(5); m.set(5, 6); const after = m.get(5); m.delete(5); return [before, after, m.size]; }, [map]);
warmed(Number.isInteger.bind(null), [1], [1.5], [2 ** 53], [-0], [Infinity], [NaN], ['1'], [1n]);
warmed((x) => Number.isInteger(x), [1], [1.5], [2 ** 53], [-0], [Infinity], [NaN], ['1'], [1n]);

const plain = () => ({ a: 1, b: 2, c: 3 }), accessor = { a: 1, get b() { return 'got'; }, set b(x) {}, c: 3 };
const bump = (object) => ['a', 'b', 'c'].map((name) => { object[name] += 1; return `${object[name]}:${name in object}`; });
warmed((make) => bump(make()), [plain], [() => accessor], [() => Object.freeze(plain())], [() => Object.create(plain())],
  [() => new Proxy(plain(), { get: () => 'trap' })]);
warmed((array, i) => array[i], [Object.freeze([1, 2]), 1], [Object.freeze([1, , 3]), 1], [Object.freeze([1]), 4]);
