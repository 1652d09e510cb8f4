// Code that is entered at an inner loop finishes that turn of each loop around it, and goes on with the next.
function Grid(size) {
  let sum = 0;
  const makers = [];
  rows: for (let row = 0; row < 4; row++) {
    const weight = row * 0.5 + 1;
    makers.push(() => row * weight);
    for (let column = 0; column < 3; column++) {
      const offset = `${row}${column}`;
      try {
        for (let i = 0; i < size; i++) {
          sum += i * weight + offset.length;
          if (row === 2 && i === size - 2) continue rows;
          if (column === 2 && i === size - 1) throw new Error(offset);
        }
      } catch (error) {
        sum -= Number(error.message);
      } finally {
        sum += column;
      }
    }
  }
  this.sum = sum + makers.map(make => make()).join();
  return 0;
}

function* totals(size) {
  for (let round = 0, sum = 0; round < 3; round++) {
    for (let i = 0; i < size; i++) sum += i % 7;
    yield sum;
  }
}

console.log(new Grid(30000).sum, new Grid(3).sum, [...totals(40000)].join());
