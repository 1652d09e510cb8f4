// A small language, scanned, parsed and evaluated. Its later rounds bring new kinds of node and of number, so that many
// functions get hot, are deoptimized and are compiled again.

class Constant {
  constructor(value) { this.value = value; }
  evaluate() { return this.value; }
}

class Variable {
  constructor(name) { this.name = name; }
  evaluate(scope) { return scope.get(this.name); }
}

class Negation {
  constructor(operand) { this.operand = operand; }
  evaluate(scope) { return -this.operand.evaluate(scope); }
}

class Operation {
  constructor(apply, left, right) {
    this.apply = apply;
    this.left = left;
    this.right = right;
  }

  evaluate(scope) { return this.apply(this.left.evaluate(scope), this.right.evaluate(scope)); }
}

const operators = {
  '+': { level: 1, apply: (a, b) => a + b },
  '-': { level: 1, apply: (a, b) => a - b },
  '*': { level: 2, apply: (a, b) => a * b },
  '/': { level: 2, apply: (a, b) => a / b },
  '%': { level: 2, apply: (a, b) => a % b },
};

const isDigit = code => code >= 48 && code <= 57;

function scan(text) {
  const tokens = [];
  for (let at = 0; at < text.length;) {
    const start = at++;
    while (isDigit(text.charCodeAt(start)) && at < text.length && isDigit(text.charCodeAt(at))) at++;
    if (text[start] !== ' ') tokens.push(text.slice(start, at));
  }
  return tokens;
}

class Parser {
  #next = 0;
  constructor(tokens) { this.tokens = tokens; }
  get token() { return this.tokens[this.#next]; }
  take() { return this.tokens[this.#next++]; }

  operand() {
    const token = this.take();
    if (token === '-') return new Negation(this.operand());
    if (token !== '(') return isDigit(token.charCodeAt(0)) ? new Constant(Number(token)) : new Variable(token);
    const inner = this.expression(0);
    this.take();
    return inner;
  }

  expression(level) {
    let left = this.operand();
    while (operators[this.token]?.level > level) {
      const operator = operators[this.take()];
      left = new Operation(operator.apply, left, this.expression(operator.level));
    }
    return left;
  }
}

function total(text) {
  const scope = new Map();
  let sum = 0;
  for (let x = 1; x <= 3000; x++) {
    sum += new Parser(scan(text)).expression(0).evaluate(scope.set('x', x).set('y', x % 7));
  }
  return sum;
}

for (const text of ['x + 12 + y', '(x - y) * 3 + 100', 'x * x * x % 1001', '-(x / 4) + -y', '2 * (x + (y - -x) / 8)']) {
  console.log(text, '=', total(text));
}
