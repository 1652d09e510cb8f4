// A small simulation. `tiderace explain examples/particles.js --function step` shows what the JIT inlines in it.

class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
}

function bounce(particle) {
  particle.position = new Vector(particle.position.x, -particle.position.y);
  particle.velocity = new Vector(particle.velocity.x, -particle.velocity.y);
}

const gravity = new Vector(0, -0.01);

function step(particle) {
  particle.velocity = particle.velocity.plus(gravity);
  particle.position = particle.position.plus(particle.velocity);
  if (particle.position.y < 0) bounce(particle);
}

const particles = Array.from({ length: 100 }, (_, i) => ({
  position: new Vector(0.5, i / 10 + 0.5),
  velocity: new Vector(0.25, 0.125),
}));
for (let frame = 0; frame < 1000; frame++) particles.forEach(step);
console.log(particles[0].position);
