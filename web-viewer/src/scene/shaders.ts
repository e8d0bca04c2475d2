// GLSL for the land and the sky. Every position is relative to the eye, so floats never see a large coordinate.

import { VIEW_DISTANCE } from "../land/octree.ts";
import { QUAD_ROW } from "../land/quads.ts";
import { TOWARDS_SUN } from "../land/relief.ts";
import { FACE_ROW, FLAG_LIQUID, FLAG_OWN_ALPHA } from "./block_looks.ts";

/** The values of the `viewMode` uniform. */
export const VIEWS = ["normal", "wireframe", "levels", "gaps"] as const;
export type View = (typeof VIEWS)[number];

/** Patterns that are fixed to the world repeat after this many voxels. */
export const PATTERN_PERIOD = 4096;

export const AIR_UNIFORMS = ["viewMode", "submerged"];

const isView = (view: View) => `(viewMode == ${VIEWS.indexOf(view)})`;

const AIR = `
precision highp float;
precision highp int;
uniform int viewMode;
uniform vec4 submerged; // the colour of the liquid around the eye, and 1 if there is one
uniform sampler2D noise;

const vec3 SUN = vec3(${TOWARDS_SUN.join(", ")});
const vec3 HORIZON = vec3(0.79, 0.87, 0.95);
const vec3 ZENITH = vec3(0.23, 0.47, 0.86);

vec3 horizonColor(vec3 direction) {
  float sunward = max(dot(direction, SUN), 0.0);
  return mix(HORIZON, vec3(1.0, 0.95, 0.86), sunward * sunward * sunward * 0.75);
}

vec3 skyColor(vec3 direction) {
  float low = 1.0 - abs(direction.y);
  low *= low;
  vec3 away = direction.y > 0.0 ? ZENITH : vec3(0.47, 0.57, 0.71);
  return mix(away, horizonColor(direction), low * (0.35 + 0.65 * low));
}
`;

export const LAND_VERTEX = `
precision highp float;
precision highp int;
uniform mat4 viewProjection;
uniform highp usampler2D quads;
uniform highp usampler2D faces;
uniform vec4 node; // its corner, and the size of its cells
uniform vec3 runStarts[2]; // the quads drawn are six runs, one for each face
uniform vec3 runSkips[2];
uniform vec3 boundsMin;
uniform vec3 boundsMax;
uniform float seaLevel;
uniform float pixelAngle;

varying vec3 vPosition;
varying vec3 vTexel; // texture coordinates, and occlusion
varying vec2 vCorner;
flat varying vec4 vNormal; // w is the texture's layer, or -1
flat varying vec4 vColor;
flat varying vec4 vFarColor; // w holds the flags

vec4 unpackColor(uint bits) {
  return vec4(uvec4(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) / 255.0;
}

void main() {
  vec3 drawn = vec3(gl_VertexID >> 2);
  int index = int(drawn.x + dot(step(runStarts[0], drawn), runSkips[0]) + dot(step(runStarts[1], drawn), runSkips[1]));
  uvec2 quad = texelFetch(quads, ivec2(index & ${QUAD_ROW - 1}, index >> ${Math.log2(QUAD_ROW)}), 0).xy;
  int face = int(quad.x >> 25) & 7;
  int entry = int(quad.y & 65535u) * 8 + face;
  uvec4 look = texelFetch(faces, ivec2(entry & ${FACE_ROW - 1}, entry >> ${Math.log2(FACE_ROW)}), 0);

  // Corners go round the quad. Starting one later moves the diagonal, so that occlusion spreads evenly.
  uvec4 occlusion = uvec4(quad.y >> 16, quad.y >> 18, quad.y >> 20, quad.y >> 22) & 3u;
  int turn = (gl_VertexID + int(occlusion.x + occlusion.w > occlusion.y + occlusion.z)) & 3;
  ivec2 corner = ivec2((turn ^ (turn >> 1)) & 1, turn >> 1);
  if (face == 0 || face == 3 || face == 5) corner = corner.yx;

  vec3 axis = vec3(equal(ivec3(face >> 1), ivec3(0, 1, 2)));
  float outward = 1.0 - 2.0 * float(face & 1);
  vec3 u = vec3(axis.z, 0.0, 1.0 - axis.z);
  vec3 v = vec3(axis.y, 1.0 - axis.y, 0.0);
  vCorner = vec2(corner);
  vec3 side = u * vCorner.x + v * vCorner.y + axis * max(outward, 0.0);
  vec3 cell = vec3(uvec3(quad.x >> 10, quad.x >> 5, quad.x) & 31u);
  vec3 span = u * float(quad.x >> 15 & 31u) + v * float(quad.x >> 20 & 31u);
  vec3 size = vec3(uvec3(look.z, look.z >> 10, look.z >> 20) & 1023u) / 1020.0;
  vec3 local = (cell + (span + size) * side + (1.0 - size) * vec3(0.5, 0.0, 0.5)) * node.w;
  vec3 position = clamp(node.xyz + local, boundsMin, boundsMax);

#ifdef SEE_THROUGH
  // A coarse sea ends at a cell border, which differs from level to level.
  bool isLiquid = (look.y >> 24 & ${FLAG_LIQUID}u) != 0u;
  if (isLiquid && side.y > 0.5 && abs(position.y - seaLevel) < node.w - 0.5) position.y = seaLevel;
#else
  // Growing each quad by a fraction of a pixel closes the cracks at T-junctions. Seen edge on, it takes more.
  float away = length(position);
  float slant = max(abs(dot(position, axis)) / away, 0.2);
  position += (u * (vCorner.x - 0.5) + v * (vCorner.y - 0.5)) * (away * pixelAngle * 0.3 / slant);
#endif

  vPosition = position;
  vec2 texel = axis.y > 0.5 ? local.xz : vec2((local.x * axis.z - local.z * axis.x) * outward, -local.y);
  vTexel = vec3(texel, float(quad.y >> (16 + 2 * corner.x + 4 * corner.y) & 3u));
  vNormal = vec4(axis * outward, float(look.w) - 1.0);
  vColor = unpackColor(look.x);
  vFarColor = vec4(unpackColor(look.y).rgb, float(look.y >> 24));
  gl_Position = viewProjection * vec4(position, 1.0);
}
`;

export const LAND_FRAGMENT = `
${AIR}
uniform highp sampler2DArray textures;
uniform highp sampler2D relief; // in cells: the height of the shadow, the height of the ground, and its slope
uniform vec3 reliefCorner;
uniform vec2 reliefScale;
uniform vec4 node;
uniform vec3 patternShift;

varying vec3 vPosition;
varying vec3 vTexel;
varying vec2 vCorner;
flat varying vec4 vNormal;
flat varying vec4 vColor;
flat varying vec4 vFarColor;

const vec3 SUNLIGHT = vec3(1.22, 1.07, 0.80);
const vec3 SKYLIGHT = vec3(0.40, 0.48, 0.62);
const vec3 GROUNDLIGHT = vec3(0.27, 0.26, 0.24);

vec3 throughAir(vec3 color, vec3 direction, float away) {
  if (submerged.a > 0.5) return mix(color * mix(submerged.rgb, vec3(1.0), 0.55), submerged.rgb * 0.7, away / (away + 16.0));
  // Blue scatters first, so far land turns blue before it turns pale.
  vec3 haze = 1.0 - exp2(-away * vec3(0.000125, 0.00016, 0.00023));
  color = mix(color, horizonColor(direction), haze);
  return away < 8000.0 ? color : mix(color, skyColor(direction), smoothstep(8000.0, ${VIEW_DISTANCE}.0, away));
}

#ifdef SEE_THROUGH
// Ripples mirror the sky, and the bed fades with depth.
vec4 liquidSurface(vec4 color, vec3 direction, float away, float depth, float sunshine) {
  vec2 place = (vPosition + patternShift).xz;
  vec2 ripple = texture(noise, place / 64.0).xy + texture(noise, place.yx / 512.0).xy - 1.0;
  vec3 normal = normalize(vec3(ripple.x, 5.0 + away * 0.004, ripple.y));
  vec3 mirrored = reflect(direction, normal);
  mirrored.y = abs(mirrored.y) * 0.85 + 0.15;
  float glancing = 1.0 - abs(dot(direction, normal));
  float mirror = 0.04 + 0.62 * glancing * glancing * glancing * glancing;
  float deep = depth / (depth + 5.0);
  vec3 body = color.rgb * mix(vec3(1.15, 1.5, 1.12), vec3(0.5, 0.72, 0.8), deep);
  float glint = pow(max(dot(normalize(mirrored), SUN), 0.0), 180.0) * sunshine * 0.7;
  float cover = mix(color.a * 0.6, 1.0, max(deep, away / (away + 900.0)));
  return vec4(mix(body, skyColor(mirrored), mirror) + glint, min(mix(cover, 1.0, mirror) + glint, 1.0));
}
#endif

vec3 debugColor(vec3 color) {
  if ${isView("levels")} return (0.55 + 0.4 * cos(log2(node.w) * 0.85 + vec3(0.0, 2.1, 4.2))) * (0.45 + color.g);
  vec2 fromEdge = min(vCorner, 1.0 - vCorner) / fwidth(vCorner);
  return ${isView("wireframe")} ? color * mix(0.15, 1.0, clamp(min(fromEdge.x, fromEdge.y), 0.0, 1.0)) : color;
}

void main() {
  float away = length(vPosition);
  vec3 direction = vPosition / away;
  vec3 normal = vNormal.xyz;
  int flags = int(vFarColor.w);

  // Textures repeat once a voxel at every level, and from level 3 on only their average is left.
  vec4 color = vColor;
  if (node.w < 8.0) {
    vec4 texel = texture(textures, vec3(vTexel.xy, vNormal.w), -0.4);
    if (vNormal.w >= 0.0) color = vec4(texel.rgb, (flags & ${FLAG_OWN_ALPHA}) != 0 ? texel.a : color.a);
  }
  float far = max(smoothstep(24.0, 130.0, away), step(1.5, node.w));
  if (normal.y == 0.0) color.rgb = mix(color.rgb, vFarColor.rgb, far);

  vec3 inFront = (vPosition - reliefCorner) / node.w + vec3(normal.x, 0.0, normal.z) * 0.5;
  vec2 onRelief = inFront.xz * reliefScale;
  vec4 land = texture(relief, onRelief);
  if (onRelief != clamp(onRelief, 0.0, 1.0)) land = vec4(inFront.y - 9.0, inFront.y, 0.0, 0.0);
  float buried = land.y - inFront.y;

  // Far away, the steps of a slope are lit as the slope that they stand for.
  float rounding = 0.8 * smoothstep(30.0, 420.0, away) * smoothstep(6.0, 2.0, buried);
  float sunshine = smoothstep(0.35, -0.25 - rounding, land.x - inFront.y - 1.6 * rounding);
  vec3 slope = normalize(vec3(-land.z, 1.0, -land.w));
#ifdef SEE_THROUGH
  rounding = 0.0;
#endif
  float facing = mix(max(dot(normal, SUN), 0.0), max(dot(slope, SUN), 0.0), rounding);
  vec3 ambient = mix(GROUNDLIGHT, SKYLIGHT, mix(0.55 + 0.45 * normal.y + 0.13 * abs(normal.z), slope.y, rounding));
  ambient = mix(ambient, ambient.ggg * vec3(0.92, 0.84, 0.76), smoothstep(1.0, 14.0, buried));
  float open = 1.0 - vTexel.z * mix(0.22, 0.1, rounding);
  color.rgb *= sqrt((ambient * open + SUNLIGHT * facing * sunshine) * open);

#ifdef SEE_THROUGH
  if ((flags & ${FLAG_LIQUID}) != 0 && normal.y > 0.5) {
    color = liquidSurface(color, direction, away, buried < 0.5 ? max(-buried, 0.0) * node.w : 3.0, sunshine);
  }
#else
  color.a = 1.0;
#endif

  gl_FragColor = vec4(${isView("normal")} ? throughAir(color.rgb, direction, away) : debugColor(color.rgb), color.a);
}
`;

export const SKY_VERTEX = `
precision highp float;
attribute vec3 position;
uniform vec3 forward;
uniform vec3 right;
uniform vec3 up;
varying vec3 vDirection;

void main() {
  vDirection = forward + right * position.x + up * position.y;
  gl_Position = vec4(position.xy, 1.0, 1.0);
}
`;

export const SKY_FRAGMENT = `
${AIR}
varying vec3 vDirection;

void main() {
  vec3 direction = normalize(vDirection);
  float sunward = max(dot(direction, SUN), 0.0);
  vec3 color = skyColor(direction);
  color += vec3(1.0, 0.88, 0.62) * (0.3 * pow(sunward, 60.0) + smoothstep(0.9990, 0.9996, sunward));

  vec2 overhead = direction.xz / (abs(direction.y) + 0.12) * 0.13;
  vec2 cloud = texture(noise, overhead).zw;
  float cover = smoothstep(0.53, 0.7, cloud.x) * smoothstep(0.02, 0.2, direction.y);
  color = mix(color, mix(vec3(1.0, 0.99, 0.97), vec3(0.8, 0.84, 0.92), smoothstep(0.55, 0.85, cloud.y)), cover * 0.92);

  if (submerged.a > 0.5) color = submerged.rgb * 0.7;
  gl_FragColor = vec4(${isView("gaps")} ? vec3(1.0, 0.0, 1.0) : color, 1.0);
}
`;
