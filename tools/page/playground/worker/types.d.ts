type Stored = UserFile | WrittenFile | Terminal;

interface Descriptor {
  file: Stored | null; // null is the folder
  position: number;
  appends: boolean;
}
