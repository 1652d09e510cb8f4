// Buffers and their views, above all while a buffer changes under them.
const attempt = work => { try { return work(); } catch (error) { return error.name; } };
const show = (...values) => console.log(values.map(value => (ArrayBuffer.isView(value) ? `[${value}]` : value)).join(" "));

show(new Uint8ClampedArray([-1, 0.5, 1.5, 300, NaN]), new Int8Array([128, 2 ** 32 + 1]), new BigUint64Array([-1n]));
console.log(new Float64Array([NaN, 1, 0, -0, -Infinity, -NaN]).sort(), new Int16Array([3, -2, 1]).toSorted());
show(new Float16Array([2, -1.5, 0.1]).sort(), new BigInt64Array([1n, -1n]).sort(), Uint8Array.of(1, 3, 2).sort((a, b) => b - a));

const long = Uint32Array.from({ length: 300000 }, (_, index) => index * 2654435761).sort();
show(long.every((element, index) => index === 0 || long[index - 1] <= element), long.fill(7, 1, -1).lastIndexOf(7));

const bytes = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
show(bytes, bytes.slice(-4).reverse(), bytes.copyWithin(1, 0, 3), bytes.with(-1, 9));

const buffer = new ArrayBuffer(4, { maxByteLength: 16 });
const [following, fixed, view] = [new Uint8Array(buffer).fill(9), new Uint8Array(buffer, 2, 2), new DataView(buffer, 1)];
buffer.resize(3);
show(following, fixed.length, fixed.byteOffset, view.byteLength, attempt(() => fixed.at(0)));
buffer.resize(6);
show(following, fixed, view.getUint16(1), view.getUint16(1, true), attempt(() => view.getFloat64(0)));
show(following.fill({ valueOf: () => (buffer.resize(2), 5) }), attempt(() => buffer.resize(17)));
const moved = buffer.transfer(5);
show(new Uint8Array(moved), moved.resizable, buffer.detached, following.length, attempt(() => view.byteLength));

show(attempt(() => new Uint8Array(2 ** 53 - 1)), attempt(() => new Int32Array(moved, 1)), attempt(() => bytes.set([1], 8)));
show(bytes.toBase64(), bytes.toHex(), Uint8Array.fromBase64(" -_8 = ", { alphabet: "base64url" }), Uint8Array.fromHex("0aFf"));
show(attempt(() => Uint8Array.fromBase64("QR==", { lastChunkHandling: "strict" })), bytes.subarray(0, 4).setFromBase64("AAAAAAAA").read);
