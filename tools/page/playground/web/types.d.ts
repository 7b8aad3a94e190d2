// What playground_catalogue.c writes.

interface CommandOption {
  name: string;
  letter: string;
  value: string | null; // what the help calls it; null for a flag
  help: string;
  choices: string[];
  otherwise?: string | null;
}

interface Command {
  name: string;
  summary: string;
  options: CommandOption[];
}

interface Topic extends Command {
  variants: string[];
}

interface Catalogue {
  version: string;
  commands: Command[];
  topics: Topic[];
  choices: Record<string, string[]>;
}

// A command line, and the forms that edit it.

/** An option with its value, or an operand, or what is neither. */
interface Argument {
  words: string[];
  option?: CommandOption;
  value?: string;
  isOperand?: boolean;
  isLater?: boolean; // from --versus or -- on, so not about the first machine
}

interface FieldPlan {
  name: string; // of an option, or "operand" for the first operand, or "operands" for all
  label: string;
  sample?: string;
  help?: string;
  rows?: number;
  isWide?: boolean;
  choices?: string[];
}

interface Kind {
  title: string;
  about: string;
  commands: string[];
  fields: FieldPlan[];
}

type View = "text" | "pictures" | "json";
