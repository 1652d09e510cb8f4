// Pins that the cost of `shift` does not depend on how many large arrays there are.
const queues = Array.from({ length: 6000 }, () => Array(1000).fill(1));
let total = 0;
for (let round = 0; round < 500; round++) for (const queue of queues) total += queue.shift();
console.log(total);
