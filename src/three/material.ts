// A copy of a material that loses nothing. `Material.clone` drops hooks and a subclass's fields, sends
// `userData` through JSON, and copies the textures among a shader's uniforms.

import { type IUniform, Material } from "three";
import { isObject } from "../checks.js";

const IDENTITY = ["id", "uuid", "version", "_listeners"];

/** Colours, vectors, matrices and the like, which are edited in place. */
function isValue(value: unknown): value is { clone(): unknown } {
  return isObject(value) && "clone" in value && "fromArray" in value;
}

/** A uniform that holds anything else follows the source's, until it is given a value of its own. */
const copyUniform = (uniform: IUniform): IUniform =>
  isValue(uniform.value) ? { ...uniform, value: uniform.value.clone() } : Object.create(uniform);

function copyField(name: string, value: unknown): unknown {
  if (isValue(value)) return value.clone();
  if (Array.isArray(value)) return [...value];
  if (!value) return value;
  if (name !== "uniforms")
    return ["defines", "extensions", "userData"].includes(name) ? { ...value } : value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copyUniform(each)]));
}

function blankOf(source: Material): Material {
  try {
    // Only the constructor can make private fields.
    return new (source.constructor as typeof Material)();
  } catch {
    return Object.setPrototypeOf(new Material(), Object.getPrototypeOf(source));
  }
}

export function copyMaterial(source: Material): Material {
  const copy = blankOf(source);
  for (const [name, field] of Object.entries(Object.getOwnPropertyDescriptors(source))) {
    if ("value" in field) field.value = copyField(name, field.value);
    if (!IDENTITY.includes(name)) Reflect.defineProperty(copy, name, field);
  }
  // Private fields show only through their accessors.
  for (let kind = source; (kind = Object.getPrototypeOf(kind)) instanceof Material;) {
    for (const { get, set } of Object.values(Object.getOwnPropertyDescriptors(kind)))
      if (get && set && get.call(copy) !== get.call(source)) set.call(copy, get.call(source));
  }
  return copy;
}
