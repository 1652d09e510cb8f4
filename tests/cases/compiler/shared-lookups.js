// Sites that see more shapes or keys than their own caches hold use the shared cache. Each change
// below must show at once, also when it is made while the compiled loop runs.
function makeWorld() {
  const base = { inherited: "base" };
  const table = Object.create(null);
  for (let i = 0; i < 300; i++) table["key" + i] = i;
  const things = [table, [1, , 3], () => {}, Object("ab"), Object.create(table)];
  for (let i = 0; i < 10; i++) things.push({ __proto__: base, ["own" + i]: i, value: i });
  return { base, table, things };
}

const lookups = {
  named: "thing.value + ',' + thing.inherited",
  computed: "keys.map((key) => thing[key])",
  in: "keys.map((key) => +(key in thing)).join('')",
  hasOwn: "keys.map((key) => +Object.hasOwn(thing, key)).join('')",
  hasOwnProperty: "keys.map((key) => +Object.prototype.hasOwnProperty.call(thing, key)).join('')",
  assigned: "(thing[keys[0]] = 7, thing.value)",
};
const changes = {
  nothing() {},
  replaced({ base }) { base.inherited = "new"; },
  deleted({ base, things }) { delete base.inherited; delete things[7].value; },
  shadowed({ things }) { things[8].inherited = "own"; },
  added({ base, table }) { base.missing = table.missing = "found"; },
  getter({ base, things }) { Object.defineProperty(base, "inherited", { get: () => ++things[9].value }); },
  frozen({ things }) { things[6].value = "kept"; Object.freeze(things[6]); },
  proxy({ base }) { Object.setPrototypeOf(base, new Proxy({}, { has: () => true, get: () => "trap" })); },
};
const keys = ["value", ["inher", "ited"].join(""), "missing", "key17", "length", 0];

function digest(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  return hash;
}

for (const [name, lookup] of Object.entries(lookups)) {
  const results = Object.entries(changes).map(([changeName, change]) => {
    const run = Function("world", "keys", "change", `
      let seen; // ${changeName}
      for (let round = 0; round < 90; round++) {
        if (round === 88) change(world);
        seen = [];
        for (const thing of world.things) seen.push(${lookup});
      }
      return seen.join("|");`);
    return digest(run(makeWorld(), keys, change));
  });
  console.log(name, results.join(" "));
}
