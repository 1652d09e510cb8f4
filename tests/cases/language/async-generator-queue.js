// Calls that reach a busy async generator are answered in order, through its awaits, its finally block and its end.
async function* numbers() {
  try {
    console.log('got', yield await 1);
    yield* [Promise.resolve(2), 3];
  } finally {
    console.log('cleaning up');
    yield 'last';
  }
}

const report = (name) => [(step) => console.log(name, step.value, step.done), (error) => console.log(name, 'threw', error)];
const generator = numbers();
generator.next('lost').then(...report('a'));
generator.next('sent').then(...report('b'));
generator.return(Promise.resolve('early')).then(...report('c'));
generator.next().then(...report('d'));
generator.throw('late').then(...report('e'));
generator.return(Promise.reject('refused')).then(...report('f'));
generator.next().then(...report('g'));
queueMicrotask(() => console.log('microtask'));
