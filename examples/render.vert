#version 450

layout(location = 0) in vec2 at;
layout(location = 0) out vec3 colour;
layout(push_constant) uniform Frame { float brightness; };

void main() {
  gl_Position = vec4(at, 0, 1);
  gl_PointSize = 1;
  colour = brightness * mix(vec3(1, 0.8, 0.3), vec3(0.3, 0.6, 1), length(at));
}
