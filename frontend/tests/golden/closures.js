function counter(step) { let count = 0; return () => (count += step); }
function early() { const read = () => late; const late = 1; return read; }
