import { Element, isTag, type ParentNode, Text } from 'domhandler';
import { appendChild, findAll } from 'domutils';

/** The first element at the end of this path of names. */
export function child(parent: ParentNode | undefined, ...path: string[]): Element | undefined {
  const [name, ...rest] = path;
  const found = parent?.children.find((node): node is Element => isTag(node) && node.name === name);
  return rest.length > 0 ? child(found, ...rest) : found;
}

export function childrenNamed(parent: ParentNode | undefined, name: string): Element[] {
  return parent?.children.filter((node): node is Element => isTag(node) && node.name === name) ?? [];
}

/** In the document's order. */
export function descendants(parent: ParentNode, ...names: string[]): Element[] {
  return findAll(({ name }) => names.includes(name), parent.children);
}

export function valueAt(parent: ParentNode | undefined, ...path: string[]): string | undefined {
  return child(parent, ...path)?.attribs['w:val'];
}

/** A switch is on by being there, unless its value says otherwise. */
export function isOn(element: Element | undefined): boolean {
  return element !== undefined && !/^(0|false|off)$/.test(element.attribs['w:val'] ?? '');
}

export function element(name: string, value?: string, ...children: Element[]): Element {
  const made = new Element(name, value === undefined ? {} : { 'w:val': value });
  for (const one of children) appendChild(made, one);
  return made;
}

export function textRun(text: string, style?: string): Element {
  const words = new Element('w:t', { 'xml:space': 'preserve' });
  appendChild(words, new Text(text));
  return element('w:r', undefined, element('w:rPr', undefined, ...(style ? [element('w:rStyle', style)] : [])), words);
}
