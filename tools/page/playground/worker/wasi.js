// The calls of WASI preview 1 that cachesim makes. Its files lie in one folder, under whole paths.

const FileType = { TERMINAL: 2, FOLDER: 3, REGULAR: 4 };
const OpenFlag = { CREATE: 1, EXCLUSIVE: 4 };
const APPEND = 1;
const ROOT_FD = 3;
const SEEK_RIGHTS = 0b100100n;

class Exit {
  /** @param {number} status */
  constructor(status) {
    this.status = status;
  }
}

/** @param {string} path */
const plainPath = (path) =>
  path
    .split("/")
    .filter((part) => part && part !== ".")
    .join("/");

/**
 * @param {string[]} words the command line
 * @param {Map<string, Stored>} files
 * @param {Stored[]} standard input, output and error
 * @param {() => ArrayBuffer} memory
 * @returns {Record<string, (...values: any[]) => number>}
 */
function wasiCalls(words, files, standard, memory) {
  /** @type {(Descriptor | undefined)[]} */
  const open = [...standard, null].map((file) => ({ file, position: 0, appends: false }));
  const argv = words.map((word) => new TextEncoder().encode(`${word}\0`));
  /** @type {Map<Stored | null, number>} */
  const inodes = new Map();

  const view = () => new DataView(memory());
  /** @param {number} at @param {number} length */
  const bytes = (at, length) => new Uint8Array(memory(), at, length);
  /** @param {number} at @param {number} length */
  const pathAt = (at, length) => plainPath(new TextDecoder().decode(bytes(at, length)));
  /** @param {number} at @param {number} value */
  const put32 = (at, value) => (view().setUint32(at, value, true), 0);
  /** @param {number} at @param {number | bigint} value */
  const put64 = (at, value) => (view().setBigUint64(at, BigInt(value), true), 0);

  /** @param {Stored | null} file null is the folder */
  const typeOf = (file) =>
    file instanceof Terminal ? FileType.TERMINAL : file ? FileType.REGULAR : FileType.FOLDER;

  /** @param {Stored | null} file @param {number} at */
  function putStatus(file, at) {
    inodes.set(file, inodes.get(file) ?? inodes.size + 1);
    bytes(at, 64).fill(0);
    put32(at + 8, inodes.get(file) ?? 0);
    put32(at + 16, typeOf(file));
    return put64(at + 32, file?.size ?? 0);
  }

  /** @param {number} at @param {number} count */
  const buffersAt = (at, count) =>
    Array.from({ length: count }, (_, i) =>
      bytes(view().getUint32(at + 8 * i, true), view().getUint32(at + 8 * i + 4, true)),
    );

  /** @param {Descriptor} from @param {number} at @param {number} count @param {number} gotAt */
  function read(from, at, count, gotAt) {
    const buffer = buffersAt(at, count).find((each) => each.length);
    if (!from.file || !buffer) return put32(gotAt, 0);
    const got = from.file.read(from.position, buffer.length);
    buffer.set(got);
    from.position += got.length;
    return put32(gotAt, got.length);
  }

  /** @param {Descriptor} to @param {number} at @param {number} count @param {number} putAt */
  function write(to, at, count, putAt) {
    if (!to.file) return Errno.BADF;
    const start = (to.position = to.appends ? to.file.size : to.position);
    for (const buffer of buffersAt(at, count)) {
      const fault = to.file.write(to.position, buffer);
      if (fault) return fault;
      to.position += buffer.length;
    }
    return put32(putAt, to.position - start);
  }

  /** A call on a descriptor. @param {(on: Descriptor, ...values: any[]) => number} call */
  const onOpen =
    (call) =>
    (/** @type {number} */ fd, /** @type {any[]} */ ...values) =>
      open[fd] ? call(open[fd], ...values) : Errno.BADF;

  return {
    args_sizes_get: (countAt, sizeAt) =>
      put32(countAt, argv.length) +
      put32(
        sizeAt,
        argv.reduce((size, word) => size + word.length, 0),
      ),
    args_get(listAt, textAt) {
      argv.forEach((word, i) => {
        put32(listAt + 4 * i, textAt);
        bytes(textAt, word.length).set(word);
        textAt += word.length;
      });
      return 0;
    },
    environ_sizes_get: (countAt, sizeAt) => put32(countAt, 0) + put32(sizeAt, 0),
    clock_time_get: (_clock, _precision, at) => put64(at, Math.round(performance.now() * 1e6)),
    proc_exit(status) {
      throw new Exit(status);
    },

    fd_prestat_get: (fd, at) => (fd === ROOT_FD ? put32(at, 0) + put32(at + 4, 1) : Errno.BADF),
    fd_prestat_dir_name: (_fd, at) => (bytes(at, 1).fill("/".charCodeAt(0)), 0),
    fd_fdstat_get: onOpen(({ file }, at) => {
      const rights = BigInt.asUintN(64, file instanceof Terminal ? ~SEEK_RIGHTS : -1n);
      return put64(at, typeOf(file)) + put64(at + 8, rights) + put64(at + 16, rights);
    }),
    fd_filestat_get: onOpen(({ file }, at) => putStatus(file, at)),
    fd_read: onOpen(read),
    fd_pread: onOpen((from, at, count, position, gotAt) =>
      read({ ...from, position: Number(position) }, at, count, gotAt),
    ),
    fd_write: onOpen(write),
    fd_seek: onOpen((on, offset, whence, at) => {
      on.position = Number(offset) + [0, on.position, on.file?.size ?? 0][whence];
      return put64(at, on.position);
    }),
    fd_tell: onOpen((on, at) => put64(at, on.position)),
    fd_close: (fd) => (fd > ROOT_FD && delete open[fd], 0),

    path_open(_fd, _lookup, at, length, flags, _rights, _inherited, fdFlags, fdAt) {
      const path = pathAt(at, length);
      if (files.has(path) && flags & OpenFlag.EXCLUSIVE) return Errno.EXIST;
      if (!files.has(path) && flags & OpenFlag.CREATE) files.set(path, new WrittenFile());
      const file = files.get(path);
      if (!file) return Errno.NOENT;
      return put32(fdAt, open.push({ file, position: 0, appends: (fdFlags & APPEND) > 0 }) - 1);
    },
    path_filestat_get(_fd, _lookup, at, length, statusAt) {
      const path = pathAt(at, length);
      return path && !files.has(path) ? Errno.NOENT : putStatus(files.get(path) ?? null, statusAt);
    },
    path_rename(_fd, at, length, _toFd, toAt, toLength) {
      const file = files.get(pathAt(at, length));
      if (!file) return Errno.NOENT;
      files.delete(pathAt(at, length));
      files.set(pathAt(toAt, toLength), file);
      return 0;
    },
    path_unlink_file: (_fd, at, length) => (files.delete(pathAt(at, length)) ? 0 : Errno.NOENT),
    path_readlink: () => Errno.INVAL,
  };
}
