// What a command reads and writes: the user's files, and its own, which last until it ends.

const SLICE_BYTES = 1 << 22;
const MOST_WRITTEN_BYTES = 1 << 28;

/** WASI's numbers for errors. */
const Errno = { BADF: 8, EXIST: 20, INVAL: 28, NOENT: 44, NOSPC: 51, NOSYS: 52, ROFS: 69 };

/** It is read a slice at a time, so it may be larger than memory. */
class UserFile {
  /** @param {Blob} blob */
  constructor(blob) {
    this.blob = blob;
    this.size = blob.size;
    this.start = 0;
    this.slice = new Uint8Array();
  }

  /** Up to `length` bytes. @param {number} position @param {number} length */
  read(position, length) {
    if (position < this.start || position >= this.start + this.slice.length) {
      // A first look, or one at each of many files, should not cost a whole slice.
      const wanted = Math.min(SLICE_BYTES, Math.max(length, 4 * position));
      const blob = this.blob.slice(position, position + wanted);
      this.slice = new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
      this.start = position;
    }
    return this.slice.subarray(position - this.start, position - this.start + length);
  }

  write() {
    return Errno.ROFS;
  }
}

class WrittenFile {
  size = 0;
  room = new Uint8Array();

  get bytes() {
    return this.room.subarray(0, this.size);
  }

  /** @param {number} position @param {number} length */
  read(position, length) {
    return this.bytes.subarray(position, position + length);
  }

  /** @param {number} position @param {Uint8Array} bytes */
  write(position, bytes) {
    const end = position + bytes.length;
    if (end > MOST_WRITTEN_BYTES) return Errno.NOSPC;
    if (end > this.room.length) {
      const larger = new Uint8Array(Math.min(2 * end, MOST_WRITTEN_BYTES));
      larger.set(this.bytes);
      this.room = larger;
    }
    this.room.set(bytes, position);
    this.size = Math.max(this.size, end);
    return 0;
  }
}

/** Standard error. It passes for a terminal, so that a long run draws its bar there. */
class Terminal {
  size = 0;
  text = "";
  decoder = new TextDecoder();

  /** @param {(bar: string) => void} showBar */
  constructor(showBar) {
    this.showBar = showBar;
  }

  read() {
    return new Uint8Array();
  }

  /** @param {number} _position @param {Uint8Array} bytes */
  write(_position, bytes) {
    const [more, ...redrawn] = this.decoder.decode(bytes, { stream: true }).split("\r");
    this.text += more;
    for (const line of redrawn) {
      this.text = this.text.slice(0, this.text.lastIndexOf("\n") + 1) + line;
    }
    const line = this.text.slice(this.text.lastIndexOf("\n") + 1);
    if (line.endsWith(" records")) this.showBar(line);
    return 0;
  }
}
