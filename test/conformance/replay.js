// Replays the files that were recorded from the real engines. Each function returns a Tally.

import { Scene, Viewport } from "worldmatrix";
import { viewMatrix, xy, xywh } from "../support/shapes.js";
import { Tally } from "./tally.js";

const CONVERSIONS = {
  toWorld: "convertToWorldSpace",
  toNode: "convertToNodeSpace",
  toWorldAR: "convertToWorldSpaceAR",
  toNodeAR: "convertToNodeSpaceAR",
};

function build(scene, recorded) {
  const nodes = [];
  for (const { parent, props } of recorded) {
    nodes.push(scene.createNode({ ...props, parent: parent < 0 ? scene.root : nodes[parent] }));
  }
  return nodes;
}

function checkReads(tally, where, node, recorded) {
  tally.matrix(`${where} local`, node.getLocalMatrix(), recorded.local);
  tally.matrix(`${where} world`, node.getWorldMatrix(), recorded.world);
  const [x, y] = recorded.point;
  for (const [field, method] of Object.entries(CONVERSIONS)) {
    tally.coordinates(`${where} ${field}`, xy(node[method]({ x, y })), recorded[field]);
  }
  tally.coordinates(`${where} box`, xywh(node.getBoundingBox()), recorded.box);
  tally.coordinates(`${where} worldBox`, xywh(node.getWorldBounds()), recorded.worldBox);
}

export function replayMatrices({ convention, cases }) {
  const tally = new Tally();
  for (const { name, space: needed, nodes: recorded } of cases) {
    for (const space of needed === "2d" ? ["2d", "3d"] : ["3d"]) {
      // A scene for each way, so that the reads leave nothing behind for `update()` to use.
      for (const way of ["fresh read", "update()"]) {
        const scene = new Scene({ convention, space });
        const nodes = build(scene, recorded);
        if (way === "update()") scene.update();
        nodes.forEach((node, i) => {
          const where = `${name}, node ${i}, ${space}, by ${way}:`;
          for (const view of way === "update()" ? ["local", "world"] : []) {
            const matrix = viewMatrix(scene, view, node.index);
            tally.matrix(`${where} views.${view}`, matrix, recorded[i][view]);
          }
          checkReads(tally, where, node, recorded[i]);
        });
        scene.dispose();
      }
    }
  }
  return tally;
}

export function replayViewports({ cases }) {
  const tally = new Tally();
  const size = ([width, height]) => ({ width, height });
  const point = ([x, y]) => ({ x, y });
  for (const recorded of cases) {
    const viewport = new Viewport({
      frameSize: size(recorded.frameSize),
      designSize: size(recorded.designSize),
      policy: recorded.policy.toLowerCase().replace("_", "-"),
    });
    const { name } = recorded;
    const { width, height } = viewport.winSize;
    tally.within(`${name} scale`, [viewport.scaleX, viewport.scaleY], recorded.scale, 1e-6);
    tally.exactly(`${name} winSize`, [width, height], recorded.winSize);
    tally.coordinates(`${name} viewport`, xywh(viewport.viewport), recorded.viewport);
    tally.coordinates(`${name} visibleRect`, xywh(viewport.visibleRect), recorded.visibleRect);
    for (const { screen, ui, gl } of recorded.touches) {
      tally.coordinates(`${name} screenToGL`, xy(viewport.screenToGL(point(screen))), gl);
      tally.coordinates(`${name} glToScreen`, xy(viewport.glToScreen(point(gl))), screen);
      tally.coordinates(`${name} convertToGL`, xy(viewport.convertToGL(point(ui))), gl);
      tally.coordinates(`${name} convertToUI`, xy(viewport.convertToUI(point(gl))), ui);
    }
  }
  return tally;
}

const CONVENTION_OF = { "cocos2d-x-3.2": "cocos2d-x-3.2", "creator-2.1.3": "creator" };

export function replayDrawOrders({ engines, cases }) {
  const tally = new Tally();
  for (const { name, nodes: recorded, steps, orders } of cases) {
    for (const engine of engines) {
      // The order must not depend on how often it is read.
      for (const everyFrame of [true, false]) {
        const scene = new Scene({ convention: CONVENTION_OF[engine] });
        const nodes = build(
          scene,
          recorded.map(({ parent, z }) => ({ parent, props: { zIndex: z } })),
        );
        for (let frame = 0; frame <= steps.length; frame++) {
          const step = steps[frame - 1];
          if (step?.op === "setZ") nodes[step.node].zIndex = step.z;
          else if (step) nodes[step.parent].addChild(nodes[step.node]);
          if (!everyFrame && frame < steps.length) continue;
          const drawn = [...scene.drawOrder()].filter((index) => index !== 0);
          const order = drawn.map((index) => nodes.indexOf(scene.node(index)));
          tally.exactly(`${name}, ${engine}, frame ${frame}`, order, orders[engine][frame]);
        }
        scene.dispose();
      }
    }
  }
  return tally;
}
