// Objects of one shape may have different accessors, and a site treats them as a call does its targets.
//@ flags: --no-auto-optimize
function leaf() { return 1; }
const counter = (count) => ({ get next() { return count++; } });
const counters = Array.from({ length: 10 }, (_, i) => counter(i));
const pair = [{ get side() { return 1; } }, Object.defineProperty({}, 'side', { get: function right() { return 2; }, enumerable: true, configurable: true })];
const many = Array.from({ length: 6 }, (_, i) => eval(`({ get any() { return ${i}; } })`));
const bundle = {};
for (let i = 0; i < 500; i++) Object.defineProperty(bundle, `export${i}`, { get: () => i, enumerable: true });
const nested = Object.defineProperty({}, 'limit', {
  get: () => leaf(), //~ inlined leaf in read>limit frequency=unknown
  //~^ inlined leaf in read>get
});
Object.defineProperty(globalThis, 'setting', { get: () => 1, set(value) {} });

function read(i, exported, limits) {
  counters[i % 10].next; //~ inlined next frequency=unknown
  pair[i & 1].side; //~ inlined side
  //~^ inlined right
  many[i % 6].any; //~ not-inlined * frequency=unknown reason=megamorphic
  exported.export321; //~ inlined export321
  limits['limit']; //~ inlined limit
  //~^ inlined get
  setting; //~ inlined setting
  setting = i; //~ inlined set
}
for (let i = 0; i < 100; i++) read(i, bundle, nested);
%OptimizeFunctionOnNextCall(read);
read(0, bundle, nested);
