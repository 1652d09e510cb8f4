// One event emitter class behind six channels, each with its own listeners and its own kind of event.
class Emitter {
  constructor() {
    this.listeners = [];
  }

  on(listener) {
    this.listeners.push(listener);
    return this;
  }

  emit(event) {
    const listeners = this.listeners;
    for (let i = 0; i < listeners.length; i++) listeners[i](event);
  }
}

const totals = { clicks: 0, distance: 0, keys: 0, area: 0, bytes: 0, errors: 0, frames: 0 };
const clicked = new Emitter().on(e => { totals.clicks += e.button; });
const moved = new Emitter().on(e => { totals.distance = (totals.distance + e.dx * e.dx + e.dy * e.dy) | 0; });
const pressed = new Emitter().on(e => { totals.keys ^= e.code + (e.shift ? 32 : 0); });
const resized = new Emitter().on(e => { totals.area = (totals.area + e.width * e.height) & 0xffffff; });
const received = new Emitter().on(e => { totals.bytes = (totals.bytes + e.size) | 0; }).on(e => { totals.errors += e.size & 1; });
const ticked = new Emitter().on(e => { totals.frames += e.elapsed > 8 ? 1 : 0; });

function mouse(n) {
  clicked.emit({ button: n & 1 });
  moved.emit({ dx: n & 15, dy: (n >> 2) & 7 });
}

function keyboard(n) {
  pressed.emit({ code: 65 + n % 26, shift: (n & 8) === 0 });
}

function window(n) {
  resized.emit({ width: 640 + (n & 63), height: 480 });
  ticked.emit({ elapsed: n & 15 });
}

function network(n) {
  received.emit({ size: n & 1023 });
}

function run(rounds) {
  for (let n = 0; n < rounds; n++) {
    mouse(n);
    keyboard(n);
    window(n);
    network(n);
  }
}

run(25000000);
console.log(JSON.stringify(totals));
