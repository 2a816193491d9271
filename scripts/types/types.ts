import { join } from 'node:path';
import { API, type Checker, type Symbol as Name, SymbolFlags, type Type, TypeFlags } from 'typescript/sync';
import { ROOT } from '../run.js';

export interface Field {
  name: string;
  optional: boolean;
  comment: string;
  type: Type;
}

/** Asks the compiler about the types of the source. */
export class Types {
  readonly checker: Checker;
  readonly #program: ReturnType<API['createProgram']>;

  private constructor(api: API, files: string[]) {
    const roots = files.map((file) => join(ROOT, file));
    this.#program = api.createProgram(roots, api.parseConfigFile(join(ROOT, 'tsconfig.json')).options);
    this.checker = this.#program.getProject().checker;
  }

  /** The compiler is another process, which ends when `read` does. */
  static of<Result>(files: string[], read: (types: Types) => Result): Result {
    const api = new API({ cwd: ROOT });
    try {
      return read(new Types(api, files));
    } finally {
      api.close();
    }
  }

  /** The types that a file exports, by name. */
  exportsOf(file: string): Map<string, Type> {
    const source = this.#program.getSourceFile(join(ROOT, file));
    const module = source && this.checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`${file} is not a module.`);
    return new Map(this.checker.getExportsOfModule(module).map((name) => [name.name, this.#declared(name)]));
  }

  fieldsOf(type: Type): Field[] {
    return this.checker.getPropertiesOfType(type).map((field) => ({
      name: field.name,
      optional: (field.flags & SymbolFlags.Optional) !== 0,
      comment: this.checker.getDocumentationCommentOfSymbol(field).replace(/\s+/g, ' ').trim(),
      type: this.checker.getTypeOfSymbol(field),
    }));
  }

  /** The members of a union, without `undefined`. Any other type is its own one choice. */
  choicesOf(type: Type): Type[] {
    const choices = type.isUnionType() ? type.getTypes() : [type];
    return choices.filter(({ flags }) => !(flags & (TypeFlags.Undefined | TypeFlags.Void)));
  }

  itemOf(type: Type): Type | undefined {
    return this.checker.isArrayType(type) ? type.getNumberIndexType() : undefined;
  }

  /** Our `Json` or Zod's: a union with a list of itself. */
  isJson(type: Type): boolean {
    return this.choicesOf(type).some((choice) => {
      const item = this.itemOf(choice);
      return item !== undefined && this.choicesOf(item).includes(choice);
    });
  }

  #declared(name: Name): Type {
    const target = name.flags & SymbolFlags.Alias ? this.checker.getAliasedSymbol(name) : name;
    return this.checker.getDeclaredTypeOfSymbol(target);
  }
}
