#version 450

layout(location = 0) in uint number;
layout(location = 0) out uint sum;
layout(binding = 0) readonly buffer Table { uint table[]; };

void main() {
  vec2 pixel = vec2(gl_VertexIndex % 64, gl_VertexIndex / 64) + 0.5;
  gl_Position = vec4(pixel / vec2(32, 1) - 1, 0, 1);
  gl_PointSize = 1;
  sum = number + table[gl_VertexIndex];
}
