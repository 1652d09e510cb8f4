// Runs the Octane program that was loaded before this file, and prints its score. Latency scores are left out.

// zlib looks for a shell's `read`, and never calls it.
var read;

BenchmarkSuite.RunSuites({
  NotifyResult(name, score) {
    if (!name.endsWith('Latency')) console.log(name, score);
  },
  NotifyError(name, error) {
    throw error;
  },
});
