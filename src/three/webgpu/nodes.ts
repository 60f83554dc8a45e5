// Teaches node materials to place instances. WebGPURenderer builds every shader with a NodeMaterial, be
// it a classic material's, a shadow's or an override, so that is where a batch is noticed, as a skinned
// mesh is. A batch's attributes are in the key of a build, so no other mesh shares one with it.

import * as TSL from "three/tsl";
import { type Node, type NodeBuilder, NodeMaterial } from "three/webgpu";
import { fail } from "../../checks.js";
import { Batch } from "../batch.js";
import { InstancedModelBase } from "../instanced-model.js";
import type { Arguments } from "../options.js";

/** @types/three has other types for TSL in each release. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Value = any;

const { attribute, diffuseColor, normalLocal, positionLocal, positionPrevious }: Value = TSL;
const { cross, float, int, ivec2, mat3, mat4, select, tangentLocal, vec3, vec4 }: Value = TSL;

/** A uniform that each batch sets for itself, as batches that are alike share a build. */
const perBatch = (first: Batch, read: (batch: Batch) => unknown): Value =>
  (TSL as Value)
    .uniform(read(first))
    .onObjectUpdate(({ object }: { object: Batch }) => read(object));

const axesOf = (matrix: Value): Value[] => [0, 1, 2].map((i) => matrix.element(i).xyz);

/** The inverse transpose of a matrix's axes, and their determinant. */
function invertAxes(matrix: Value): [Value, Value] {
  const [x, y, z] = axesOf(matrix);
  const volume = x.dot(cross(y, z)).toVar();
  const factor = float(1)
    .div(select(volume.equal(0), 1, volume))
    .toVar();
  return [
    mat3(...[cross(y, z), cross(z, x), cross(x, y)].map((axis) => axis.mul(factor))).toVar(),
    volume,
  ];
}

/** Skins the local vectors, runs `deform`, and then moves them to the instance's place. */
function place(batch: Batch, deform: () => void): void {
  const { crowd, binding, geometry } = batch;
  const layout = perBatch(batch, (each) => each.layout);
  const bindMatrix = perBatch(batch, (each) => each.binding.bindMatrix);
  const width = perBatch(batch, (each) => each.crowd.palette.boneTexture.image.width);
  const texture = TSL.textureLoad(crowd.palette.boneTexture, ivec2(0)) as Value;
  const first = int(attribute("wmInstance", "float")).mul(int(layout.x)).toVar();
  (TSL as Value).OnObjectUpdate(
    ({ object }: { object: Batch }) => void (texture.value = object.crowd.palette.boneTexture),
  );
  const fetch = (at: Value) => {
    const texel = first.add(int(at)).mul(3).toVar();
    const y = texel.div(int(width)).toVar();
    const rows = [0, 1, 2].map((i) => texture.load(ivec2(texel.sub(y.mul(int(width))).add(i), y)));
    return mat4(...rows, vec4(0, 0, 0, 1))
      .transpose()
      .toVar();
  };
  const transform = (point: Value, forNormals: Value, forTangents: Value) => {
    positionLocal.assign(point);
    if (geometry.hasAttribute("normal")) normalLocal.assign(forNormals.mul(normalLocal));
    if (geometry.hasAttribute("tangent")) tangentLocal.assign(forTangents.mul(tangentLocal));
  };

  const world = binding.skinIndex ? fetch(layout.y) : fetch(layout.y).mul(bindMatrix).toVar();
  if (binding.skinIndex) {
    const [places, weights] = [attribute("skinIndex", "uvec4"), attribute("skinWeight", "vec4")];
    const bones = [..."xyzw"].map((k) => weights[k].mul(fetch(places[k])));
    const skin = bones
      .reduce((sum, bone) => sum.add(bone))
      .mul(bindMatrix)
      .toVar();
    const bound = fetch(layout.z);
    const unbind = invertAxes(bound)[0].transpose().toVar();
    const point = skin.mul(vec4(positionLocal, 1)).toVar();
    const axes = unbind.mul(mat3(...axesOf(skin))).toVar();
    transform(unbind.mul(point.xyz.sub(bound.element(3).xyz.mul(point.w))), axes, axes);
  }
  deform();
  const [forNormals, volume] = invertAxes(world);
  const isReversed = float(TSL.vertexIndex).greaterThanEqual(layout.w);
  // A triangle that is not shown has all its corners at one point.
  const isShown = layout.w.equal(0).or(float(volume.lessThan(0)).equal(float(isReversed)));
  transform(
    world.mul(vec4(positionLocal, 1)).xyz.mul(float(isShown)),
    forNormals,
    mat3(...axesOf(world)),
  );
  // Otherwise a velocity pass would see each instance arrive from the origin.
  positionPrevious.assign(positionLocal);
}

let isTaught = false;

function teach(renderer: object): void {
  if ("isWebGLRenderer" in renderer) {
    const problem = "for a WebGLRenderer, import it from worldmatrix/three";
    fail("INVALID_ARGUMENT", "InstancedModel", problem);
  }
  if (isTaught) return;
  const methods = NodeMaterial.prototype;
  const { setupPosition, setupDiffuseColor, setupOutput, setupObserver } = methods;
  const batchOf = ({ object }: NodeBuilder) => (object instanceof Batch ? object : undefined);
  const color = attribute("wmColor", "vec4").toVarying("wmTint").setInterpolation("flat", "either");
  isTaught = true;

  methods.setupPosition = function (builder) {
    const batch = batchOf(builder);
    if (!batch) return setupPosition.call(this, builder);
    // Skinning comes after the morph targets, and before displacement and the material's positionNode.
    // The Fn keeps that order in r182, which would otherwise morph last.
    const bare = { displacementMap: null, positionNode: null };
    TSL.Fn(() => void setupPosition.call(bare, builder), "void")();
    const unmorphed = Object.create(builder, { geometry: { value: { morphAttributes: {} } } });
    place(batch, () => setupPosition.call(this, unmorphed));
    return positionLocal;
  };
  methods.setupDiffuseColor = function (builder) {
    setupDiffuseColor.call(this, builder);
    if (batchOf(builder)) diffuseColor.rgb.mulAssign(color.rgb);
  };
  methods.setupOutput = function (builder, given) {
    const batch = batchOf(builder);
    if (!batch) return setupOutput.call(this, builder, given);
    const isOwn = [batch.material].flat().some((each) => each === builder.material);
    const blends = isOwn && this.transparent;
    if (!blends)
      color.a.lessThanEqual(TSL.interleavedGradientNoise(TSL.screenCoordinate.xy)).discard();
    const factor = vec4(isOwn && this.fragmentNode ? color.rgb : vec3(1), blends ? color.a : 1);
    const isStruct = "isOutputStructNode" in given;
    return setupOutput.call(this, builder, isStruct ? given : (factor.mul(given) as Node));
  };
  methods.setupObserver = function (builder) {
    const observer = setupObserver.call(this, builder);
    // Otherwise the renderer would take a batch that has not moved for one that has not changed.
    return batchOf(builder) ? Object.assign(observer, { hasAnimation: true }) : observer;
  };
}

/** Draws instances of a model with a `WebGPURenderer`, in one call for each mesh and material. */
export class InstancedModel extends InstancedModelBase {
  constructor(...given: Arguments) {
    super(teach, ...given);
  }
}
