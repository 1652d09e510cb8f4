function guarded(f) { try { return f(); } catch (error) { f = error; } finally { f.done = true; } }
