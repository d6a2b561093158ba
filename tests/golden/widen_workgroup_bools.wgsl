struct Flags { any: bool, each: array<vec2<bool>, 4> }
var<workgroup> flags: Flags;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  flags.each[t].x = flags.any;
  var all = workgroupUniformLoad(&flags);
}
