// One walk over a document's nodes, with six visitors that each have their own class.
function walk(nodes, visitor) {
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    if (node.text === null) visitor.element(node);
    else visitor.text(node);
  }
  return visitor.result;
}

class CountWords {
  result = 0;
  element() {}
  text(node) { this.result += node.words; }
}

class Deepest {
  result = 0;
  element(node) { if (node.depth > this.result) this.result = node.depth; }
  text() {}
}

class Length {
  result = 0;
  element() { this.result += 2; }
  text(node) { this.result += node.text.length; }
}

class Indentation {
  result = 0;
  element(node) { this.result += node.depth * 2; }
  text(node) { this.result += node.depth; }
}

class Hash {
  result = 7;
  element(node) { this.result = (this.result * 33 + node.depth) & 0xfffff; }
  text(node) { this.result = (this.result * 33 + node.text.charCodeAt(0)) & 0xfffff; }
}

class CountElements {
  result = 0;
  element() { this.result++; }
  text() {}
}

// A session keeps its visitors and resets them, as an editor does after each change.
const session = {
  nodes: Array.from({ length: 40 }, (_, i) => ({ depth: i % 6, words: i % 5, text: i % 3 ? 'line ' + i : null })),
  words: new CountWords(),
  deepest: new Deepest(),
  length: new Length(),
  indentation: new Indentation(),
  hash: new Hash(),
  elements: new CountElements(),
};

const analyses = [
  s => ((s.words.result = 0), walk(s.nodes, s.words)),
  s => ((s.deepest.result = 0), walk(s.nodes, s.deepest)),
  s => ((s.length.result = 0), walk(s.nodes, s.length)),
  s => ((s.indentation.result = 0), walk(s.nodes, s.indentation)),
  s => ((s.hash.result = 7), walk(s.nodes, s.hash)),
  s => ((s.elements.result = 0), walk(s.nodes, s.elements)),
];

function run(rounds) {
  let checksum = 0;
  for (let round = 0; round < rounds; round++) {
    session.nodes[round % 40].depth = round & 7;
    for (let i = 0; i < analyses.length; i++) checksum = (checksum * 31 + analyses[i](session)) | 0;
  }
  return checksum;
}

console.log(run(700000));
