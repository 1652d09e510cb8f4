// Pins that `shift` stays quick on an array whose length was set beyond its elements.
const queue = [];
queue.length = 20000;
for (let i = 0; i < 10000; i++) queue[i] = i;
let total = 0;
while (queue.length) total += queue.shift() | 0;
console.log(total);
