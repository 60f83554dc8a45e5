// How far a model can reach from its top. This is a bound, not a sampling of the clips: it lets an
// animated joint turn any way, so it also holds between keys and in every cross-fade.

import { Box3, Matrix3, Matrix4, Sphere, Vector3 } from "three";
import type { Joint } from "./joints.js";
import type { Part } from "./parts.js";
import { TARGETS, type Track } from "./tracks.js";
import { Vertices } from "./vertices.js";

/** Room for float32 rounding. */
const MARGIN = 1.001;

/** All that the clips do to one joint. */
interface Range {
  readonly position: Box3;
  readonly scale: Box3;
  turnsOrScales: boolean;
}

/** Calls `visit` with numbers whose range holds the track's curve: the keys, and Bézier handles. */
function eachExtreme(track: Track, visit: (component: number, value: number) => void): void {
  const { times, values } = track;
  const stride = values.length / times.length;
  if (track.interpolation !== "cubic")
    return values.forEach((value, i) => visit(i % stride, value));
  const size = stride / 3;
  times.forEach((time, key) => {
    for (let component = 0, at = key * stride; component < size; component++, at++) {
      const value = values[at + size];
      visit(component, value);
      visit(component, value - (values[at] * (time - (times[key - 1] ?? time))) / 3);
      visit(component, value + (values[at + 2 * size] * ((times[key + 1] ?? time) - time)) / 3);
    }
  });
}

function rangesOf(joints: readonly Joint[], tracks: readonly Track[]): Range[] {
  const ranges = joints.map(({ position, scale }) => ({
    position: new Box3().expandByPoint(position),
    scale: new Box3().expandByPoint(scale),
    turnsOrScales: false,
  }));
  for (const track of tracks) {
    const range = ranges[track.node - 1];
    const [name, only] = TARGETS[track.property];
    range.turnsOrScales ||= name !== "position";
    if (name === "quaternion") continue;
    const { min, max } = range[name];
    eachExtreme(track, (component, value) => {
      const axis = only ?? (["x", "y", "z"] as const)[component];
      min[axis] = Math.min(min[axis], value);
      max[axis] = Math.max(max[axis], value);
    });
  }
  return ranges;
}

/** `Sphere.applyMatrix4` takes the longest axis, which is too little under shear. */
function transform(sphere: Sphere, matrix: Matrix4): Sphere {
  const linear = new Matrix3().setFromMatrix4(matrix);
  const gram = linear.clone().transpose().multiply(linear).elements.map(Math.abs);
  sphere.center.applyMatrix4(matrix);
  sphere.radius *= Math.sqrt(
    Math.max(...[0, 1, 2].map((i) => gram[i] + gram[i + 3] + gram[i + 6])),
  );
  return sphere;
}

/** Takes a sphere from a joint's space to its parent's, in every pose of that joint. */
function lift(sphere: Sphere, joint: Joint, { position, scale, turnsOrScales }: Range): void {
  if (joint.extra) transform(sphere, joint.extra);
  const { center } = sphere;
  if (turnsOrScales) {
    sphere.radius += center.length();
    center.set(0, 0, 0);
  } else center.multiply(joint.scale).applyQuaternion(joint.quaternion.clone().normalize());
  sphere.radius *= Math.max(...[...scale.min, ...scale.max].map(Math.abs));
  center.add(position.getCenter(new Vector3()));
  sphere.radius += position.getSize(new Vector3()).length() / 2;
}

/**
 * For each joint that moves a part's vertices, its offset and a sphere around them in its space. A
 * skinned vertex lies between the points where its bones would each put it.
 */
export function spheresOf({ mesh, offset, bones, bindMatrix }: Part): [number, Sphere][] {
  const { points, joints, weights, boxes } = new Vertices(mesh, bindMatrix, bones ? undefined : 0);
  const spheres: Sphere[] = [];
  const point = new Vector3();
  boxes.forEach((box, joint) => (spheres[joint] = new Sphere(box.getCenter(new Vector3()), 0)));
  joints.forEach((joint, i) => {
    if (weights[i] === 0) return;
    const distance = point.fromArray(points, 3 * (i >> 2)).distanceTo(spheres[joint].center);
    spheres[joint].radius = Math.max(spheres[joint].radius, distance);
  });
  const places = bones ?? [{ offset, bind: new Matrix4() }];
  return places.flatMap((place, i) =>
    spheres[i] ? [[place.offset, transform(spheres[i], place.bind)]] : [],
  );
}

/** `joints` start at offset 1. The result covers every vertex and every node, and is above 0. */
export function reachOf(
  joints: readonly Joint[],
  parts: readonly Part[],
  tracks: readonly Track[],
): number {
  const ranges = rangesOf(joints, tracks);
  const toTop = (sphere: Sphere, offset: number) => {
    for (; offset > 0; offset = joints[offset - 1].parent)
      lift(sphere, joints[offset - 1], ranges[offset - 1]);
    return sphere;
  };
  // A `cullRadius` of 0 would mean none, and `inView` would never find the instance.
  let reach = 1e-6;
  const cover = ({ center, radius }: Sphere) => (reach = Math.max(reach, center.length() + radius));

  for (const { offset } of joints) cover(toTop(new Sphere(new Vector3(), 0), offset));
  for (const part of parts) {
    for (const [offset, sphere] of spheresOf(part)) {
      toTop(sphere, offset);
      if (part.isDetached) toTop(transform(sphere, part.bindMatrix.clone().invert()), part.offset);
      cover(sphere);
    }
  }
  return reach * MARGIN;
}
