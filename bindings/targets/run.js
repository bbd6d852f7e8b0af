// Runs the session in WebAssembly, and hands it a world's files. usage: node run.js WASM FOLDER
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

const [program, folder] = process.argv.slice(2);

/** @type {(address: number, length: number) => Buffer} */
const view = (address, length) => Buffer.from(memory.buffer, address, length);

const host = {
  /** @type {(name: number, nameLength: number, bytes: number, capacity: number) => number} */
  read_file(name, nameLength, bytes, capacity) {
    const path = join(folder, view(name, nameLength).toString());
    if (!existsSync(path)) return -1;
    const file = readFileSync(path);
    if (file.length <= capacity) file.copy(view(bytes, capacity));
    return file.length;
  },
  /** @type {(text: number, length: number) => void} */
  print_text(text, length) {
    process.stdout.write(view(text, length).toString());
  },
};

const { instance } = await WebAssembly.instantiate(readFileSync(program), { host });
const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
const main = /** @type {(argc: number, argv: number) => number} */ (instance.exports.main);
process.exitCode = main(0, 0);
