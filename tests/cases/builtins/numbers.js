// The edges of Math, Number and BigInt: signs of zero, ties, and the digits of each notation.
const attempt = work => { try { return work(); } catch (error) { return error.name; } };
console.log(Math.round(-0.5), Math.round(0.49999999999999994), Math.round(2.5), Math.round(2 ** 52 + 1));
console.log(Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN, 3), Math.hypot(NaN, Infinity), Math.hypot(3, 4, 12));
console.log(Math.f16round(65519.99), Math.f16round(65520), Math.f16round(2 ** -25), Math.fround(16777217));
console.log(Math.clz32(0), Math.imul(2 ** 31, 3), Math.sign(-0), Math.pow(-1, Infinity), Math.cbrt(-27));
console.log((2.5).toFixed(0), (1.005).toFixed(2), (-1e-7).toFixed(3), (1e21).toFixed(2), (0.5).toFixed(20));
console.log((25).toPrecision(1), (0.000001234).toPrecision(2), (999.99).toPrecision(4), (0).toPrecision(3));
console.log((12345).toExponential(), (1.25).toExponential(1), (0).toExponential(2), attempt(() => (1).toFixed(101)));
console.log((255.5).toString(16), (0.1).toString(3), (-(2 ** 53)).toString(36), attempt(() => (1).toString(37)));
console.log(parseInt("  -0x1Fg"), parseInt("-0"), parseInt("z", 36), parseInt("9".repeat(30)), parseInt("1", 1));
console.log(parseFloat("1e"), parseFloat(".5e-1x"), parseFloat("-Infinityx"), parseFloat("."), Number("0b11"));
console.log(BigInt.asIntN(8, 255n), BigInt.asUintN(64, -1n), BigInt.asIntN(0, 5n), (-255n).toString(16));
console.log(BigInt(2 ** 70), Number(2n ** 53n + 1n), attempt(() => BigInt(0.5)), attempt(() => BigInt("1n")));
console.log(attempt(() => 2n ** 2n ** 40n), attempt(() => 1n << 2n ** 40n), attempt(() => BigInt.asUintN(2 ** 40, -1n)));
const nines = "9".repeat(1e7);
console.log(1n == nines, 1n < nines, -1n > "-" + nines, BigInt("0".repeat(1e7) + "7"), Number("0x" + nines));

const truncated = [0, -0, -0.5, 7.9, 1e-6, 9.9e-7, 2 ** 53 + 2, 999999999999999900000, 1e21, NaN, Infinity];
console.log(truncated.map((x) => Object.is(parseInt(x), parseInt(String(x)))).join(), parseInt(17, 16), parseInt(17.5, 10));
