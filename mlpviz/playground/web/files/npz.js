// NumPy's .npz: a zip archive of .npy files, here without compression.

import { range, total } from "../model/numbers.js";

/** @typedef {{shape: number[], values: ArrayBufferView, type: string}} NumpyArray */

const CRC_TABLE = range(256).map((byte) =>
  range(8).reduce((crc) => (crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1), byte),
);

/** @param {string} text */
export const utf8 = (text) => new TextEncoder().encode(text);

/**
 * Little-endian numbers of 16 bits.
 * @param {number[]} values
 */
const shorts = (...values) => values.flatMap((value) => [value & 255, (value >>> 8) & 255]);

/** @param {number[]} values */
const longs = (...values) => values.flatMap((value) => shorts(value, value >>> 16));

/** @param {NumpyArray} array */
function npyFile({ shape, values, type }) {
  const header = utf8(
    `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape},)}`.padEnd(117) + "\n",
  );
  const file = new Uint8Array(10 + header.length + values.byteLength);
  file.set([0x93, ...utf8("NUMPY"), 1, 0, ...shorts(header.length), ...header]);
  file.set(new Uint8Array(values.buffer), 10 + header.length);
  return file;
}

/** @param {Record<string, NumpyArray>} arrays */
export function npzFile(arrays) {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const members = [];
  const directory = [];
  const written = () => total(members.map(({ length }) => length));
  for (const [key, array] of Object.entries(arrays)) {
    const name = utf8(`${key}.npy`);
    const file = npyFile(array);
    const crc = ~file.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 255] ^ (sum >>> 8), -1);
    // Version 2.0, no flags, stored, dated 1 January 1980.
    const about = [
      ...shorts(20, 0, 0, 0, 33),
      ...longs(crc, file.length, file.length),
      ...shorts(name.length, 0),
    ];
    directory.push(
      ...longs(0x02014b50),
      ...shorts(20),
      ...about,
      ...shorts(0, 0, 0),
      ...longs(0, written()),
      ...name,
    );
    members.push(Uint8Array.of(...longs(0x04034b50), ...about, ...name), file);
  }
  const count = members.length / 2;
  const end = [
    ...longs(0x06054b50),
    ...shorts(0, 0, count, count),
    ...longs(directory.length, written()),
    ...shorts(0),
  ];
  return new Blob([...members, Uint8Array.of(...directory, ...end)]);
}
