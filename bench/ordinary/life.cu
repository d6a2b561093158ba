extern "C" __global__ void twin(const u32* board, u32* next, u32 w, u32 h) {
  const uint3 id = global_id();
  auto cell = [=](u32 x, u32 y) { return board[y % h * w + x % w]; };
  u32 x = id.x + w;
  u32 y = id.y + h;
  u32 around = cell(x - 1, y - 1) + cell(x, y - 1) + cell(x + 1, y - 1) + cell(x - 1, y) +
               cell(x + 1, y) + cell(x - 1, y + 1) + cell(x, y + 1) + cell(x + 1, y + 1);
  next[id.y * w + id.x] = around == 3 || (around == 2 && cell(x, y) == 1);
}
