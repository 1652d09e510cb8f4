// Runs the kernel that the global `ONLY` names, or else each one. Prints its name, its checksum and its
// rounds a second in the best of five windows.
(async () => {
  for (const [name, kernel] of Object.entries(kernels)) {
    if (globalThis.ONLY && ONLY !== name) continue;
    const checksum = await kernel();
    const isAsync = kernel.constructor !== Function;
    let best = 0;
    for (let window = 0; window < 5; window++) {
      const start = Date.now();
      let rounds = 0;
      let took;
      do {
        for (let i = 0; i < 20; i++, rounds++) {
          const result = isAsync ? await kernel() : kernel();
          if (result !== checksum) throw new Error(`${name} gave ${checksum}, and then ${result}`);
        }
      } while ((took = Date.now() - start) < 60);
      best = Math.max(best, (rounds / took) * 1000);
    }
    console.log(name, checksum, Math.round(best));
  }
})();
