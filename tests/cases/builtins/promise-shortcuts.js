// The order of jobs and of lookups, before and after a program changes what promises inherit.
const log = [];
const note = (text) => (value) => (log.push(`${text}:${value}`), value);
const thenable = (value) => ({ get then() { log.push("get then"); return (resolve) => resolve(value); } });
const ownThen = (value) => Object.assign(Promise.resolve(value), { then(a, b) { log.push("own then"); return Promise.prototype.then.call(this, a, b); } });

async function round(name) {
  (async () => { for (let tick = 0; tick < 6; tick++) log.push(await tick); })();
  (async () => 1)().then(note("plain"));
  (async () => Promise.resolve(2))().then(note("returned"));
  (async () => Promise.reject(3))().catch(note("rejected"));
  (async () => { throw 4; })().catch(note("thrown"));
  (async (a = missing) => a)().catch((error) => log.push(error.name));
  (async () => log.push(await thenable(5), await ownThen(6), typeof (await {})))();
  (async () => { try { await { get then() { throw 7; } }; } catch (error) { log.push(`caught:${error}`); } })();
  new Promise((resolve, reject) => (resolve(Promise.resolve(8)), reject(0), resolve(0))).then(note("first wins"));
  const shared = Promise.withResolvers();
  for (const text of "abc") shared.promise.then(note(text));
  shared.resolve(ownThen(9));
  const itself = Promise.resolve().then(() => itself);
  itself.catch((error) => log.push(error.name));

  const twice = Object.assign(Promise.resolve(), { then(resolve) { resolve(10, 0); resolve(11, 1); } });
  Promise.all([0, twice, ownThen(12), thenable(13), ...Array(20).keys()]).then(note("all"));
  Promise.all([1, Promise.reject(14)]).catch(note("not all"));
  Promise.allSettled([Promise.reject(15), 16]).then((results) => log.push(JSON.stringify(results)));
  Promise.any([Promise.reject(17), Promise.reject(18)]).catch((error) => log.push(`any:${error.errors}`));
  Promise.race([new Promise(() => {}), 19, 20]).then(note("race"));
  Promise.resolve(21).then((...values) => log.push(`arguments:${values.length}`));

  for (let tick = 0; tick < 12; tick++) await tick;
  console.log(name, log.splice(0).join(" "));
}

(async () => {
  await round("original");
  const { then } = Promise.prototype;
  const change = {
    then: () => (Promise.prototype.then = function (a, b) { log.push("T"); return then.call(this, a, b); }),
    species: () => Object.defineProperty(Promise, Symbol.species, { get: () => (log.push("S"), Promise) }),
    constructor: () => Object.defineProperty(Promise.prototype, "constructor", { get: () => (log.push("C"), Promise) }),
  };
  for (const name in change) {
    change[name]();
    await round(name);
  }
})();
