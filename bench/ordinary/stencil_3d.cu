extern "C" __global__ void twin(const float* a, float* b, u32 n) {
  const uint3 id = global_id();
  auto inside = [=](int v) { return u32(min(max(v, 0), int(n) - 1)); };
  auto at = [=](int x, int y, int z) { return a[(inside(z) * n + inside(y)) * n + inside(x)]; };
  int x = id.x, y = id.y, z = id.z;
  b[(id.z * n + id.y) * n + id.x] = at(x + 1, y, z) + at(x - 1, y, z) + at(x, y + 1, z) +
                                    at(x, y - 1, z) + at(x, y, z + 1) + at(x, y, z - 1) -
                                    6 * at(x, y, z);
}
