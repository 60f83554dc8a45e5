// Finds the properties that the build may give short names. A user's bundler shortens variables, but has
// to leave every property alone. A name is safe if nothing but the bundle's own identifiers can see it.

import ts from "typescript";
import { propertiesIn } from "./kernel.js";

const ENTRY = "src/index.ts";
/** It lists the keys of its objects only to copy them. */
const LAYOUT = "src/schema/layout.ts";
/** It declares for itself what it uses of Node. */
const PLATFORM = "src/threads/platform.ts";
/** What shows the keys of its argument. */
const SHOWS_KEYS = /^(Object\.(keys|entries|hasOwn|getOwnProperty\w+)|Reflect\.\w+)$/;

const isOurs = (node) => !node.getSourceFile().fileName.includes("node_modules/");
const isInternal = (node) => ts.getJSDocTags(node).some((tag) => tag.tagName.text === "internal");
const casesOf = (type) => (type.isUnion() ? type.types : [type]);

/** What the language declares. It calls some of these on our objects, such as `next` and `toString`. */
function languageNames(program) {
  const files = program.getSourceFiles().filter(({ fileName }) => /\/lib\.es[^/]+$/.test(fileName));
  const member = /^ +(?:readonly )?(\w+)\??[(:<]/gm;
  return files.flatMap(({ text }) => Array.from(text.matchAll(member), ([, name]) => name));
}

/** The names in one piece of syntax that belong to the host, or of which the types say nothing. */
function foreignNames(checker, node) {
  const isForeign = (symbol) => !symbol || symbol.declarations?.every(isOurs) === false;
  const foreignTo = (type, name) =>
    type && isForeign(checker.getNonNullableType(type).getProperty(name));
  const name = (node.propertyName ?? node.name)?.text;
  if (name === undefined) return [];
  if (node.getSourceFile().fileName.endsWith(PLATFORM)) return [name];
  if (ts.isPropertyAccessExpression(node))
    return isForeign(checker.getSymbolAtLocation(node.name)) ? [name] : [];
  if (ts.isObjectBindingPattern(node.parent))
    return foreignTo(checker.getTypeAtLocation(node.parent), name) ? [name] : [];
  if (!ts.isObjectLiteralElement(node)) return [];
  const wanted = checker.getContextualType(node.parent);
  const properties = wanted ? casesOf(wanted).flatMap((type) => type.getProperty(name) ?? []) : [];
  return properties.some(isForeign) ? [name] : [];
}

/**
 * The properties of these types, and of all that they lead to. An internal member leads nowhere, but is
 * listed itself: under a short name, a user's subclass could run into it.
 */
function namesReachedFrom(checker, roots) {
  const names = [];
  const types = new Set(roots);
  const reach = (more) => more?.forEach((type) => type && types.add(type));
  for (const type of types) {
    reach(type.types);
    reach(type.aliasTypeArguments);
    reach([checker.getBaseConstraintOfType(type)]);
    if (!(type.flags & ts.TypeFlags.Object)) continue;
    if (type.objectFlags & ts.ObjectFlags.Reference) reach(checker.getTypeArguments(type));
    const isMapped = type.objectFlags & ts.ObjectFlags.Mapped;
    if (!isMapped && type.symbol?.declarations?.some(isOurs) === false) continue;
    reach(checker.getIndexInfosOfType(type).map((index) => index.type));
    for (const property of type.getProperties()) {
      names.push(property.name);
      if (property.name[0] !== "#" && !property.declarations?.some(isInternal))
        reach([checker.getTypeOfSymbol(property)]);
    }
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      if (signature.declaration && isInternal(signature.declaration)) continue;
      reach([signature.getReturnType(), ...signature.parameters.map(checker.getTypeOfSymbol)]);
    }
  }
  return names;
}

function exportedTypes(program, checker) {
  const entry = checker.getSymbolAtLocation(program.getSourceFile(ENTRY));
  return checker.getExportsOfModule(entry).flatMap((each) => {
    const symbol = each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each;
    return [checker.getTypeOfSymbol(symbol), checker.getDeclaredTypeOfSymbol(symbol)];
  });
}

/** The names that one piece of syntax may use as strings. */
function namesAsStrings(checker, node) {
  const typeOf = (expression) => checker.getTypeAtLocation(expression);
  const keysOf = (expression) =>
    casesOf(typeOf(expression)).flatMap((type) => type.getProperties().map(({ name }) => name));
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isNamespaceImport(node)) return keysOf(node.name);
  if (ts.isForInStatement(node)) return keysOf(node.expression);
  if (ts.isElementAccessExpression(node)) {
    const key = typeOf(node.argumentExpression);
    const isAnyString = key.flags & (ts.TypeFlags.String | ts.TypeFlags.Any);
    return isAnyString ? keysOf(node.expression) : casesOf(key).map(({ value }) => value);
  }
  if (ts.isObjectLiteralExpression(node)) {
    const wanted = checker.getContextualType(node);
    return wanted && casesOf(wanted).some((type) => type.getStringIndexType()) ? keysOf(node) : [];
  }
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return [];
  const [callee, [first]] = [node.expression.getText(), node.arguments];
  if (callee === "JSON.stringify") return namesReachedFrom(checker, [typeOf(first)]);
  const showsKeys = SHOWS_KEYS.test(callee) && !node.getSourceFile().fileName.endsWith(LAYOUT);
  return showsKeys ? keysOf(first) : [];
}

/** The properties that the main entry declares, but for those that are public or used as strings. */
function privateNames() {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ".");
  const program = ts.createProgram([ENTRY], options);
  const checker = program.getTypeChecker();
  const declared = new Set();
  const seen = [languageNames(program), namesReachedFrom(checker, exportedTypes(program, checker))];
  function visit(node) {
    const isMember =
      ts.isClassElement(node) || ts.isTypeElement(node) || ts.isObjectLiteralElement(node);
    if (isMember && node.name && ts.isIdentifier(node.name)) declared.add(node.name.text);
    seen.push(namesAsStrings(checker, node), foreignNames(checker, node));
    ts.forEachChild(node, visit);
  }
  program.getSourceFiles().filter(isOurs).forEach(visit);
  for (const name of seen.flat()) declared.delete(name);
  return declared;
}

/** The commonest letters of minified code, which cost gzip the fewest bits. */
const LETTERS = [..."etnrisaolcufdhpmgbyvwxkjqz"];

/** A short name for each private property of the main bundle, but for those that code `outside` it names. */
export function shorten(code, outside) {
  const used = propertiesIn(code);
  const hidden = privateNames();
  const counts = new Map();
  for (const word of code.match(/(?<=\.)\w+|\w+(?=:)/g))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const names = used.filter((name) => hidden.has(name) && !outside.has(name) && name.length > 2);
  names.sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
  const cost = (name) => [...name].reduce((sum, letter) => sum + LETTERS.indexOf(letter), 0);
  const pairs = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
  const free = [
    ...LETTERS,
    ...LETTERS.map((letter) => letter.toUpperCase()),
    ...pairs.sort((a, b) => cost(a) - cost(b)),
  ].filter((name) => !used.includes(name) && !outside.has(name));
  return Object.fromEntries(names.slice(0, free.length).map((name, i) => [name, free[i]]));
}
