// ulimit: -v 400000
// The parser's stack for this is more than the limit leaves. That is an error that can be caught; without the limit it runs.
try {
  console.log(eval('!'.repeat(250000) + '1'));
} catch (error) {
  console.log(error instanceof SyntaxError && error.message.includes('stack'));
}
