// flags: --max-heap 64M
// exit: 3
// Each name inside these `with` statements is looked up in all of them, so few tokens make a huge tree.
Function('with (a) '.repeat(500) + '{' + 'b;'.repeat(20000) + '}');
