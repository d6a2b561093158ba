#include <random>

#include "support.hpp"

namespace quire::test {
namespace {

template <class T>
class Arrays : public testing::Test {
 protected:
  std::size_t below(std::size_t end) { return end == 0 ? 0 : random_() % end; }

  std::vector<T> values(std::size_t count) {
    std::vector<T> made(count);
    for (std::byte& byte : std::as_writable_bytes(std::span(made)))
      byte = static_cast<std::byte>(random_());
    return made;
  }

 private:
  std::mt19937 random_{sizeof(T)};
};

using Elements = testing::Types<std::uint8_t, std::uint16_t, u32, std::array<std::uint16_t, 3>,
                                std::array<u32, 5>>;
TYPED_TEST_SUITE(Arrays, Elements);

TEST(Array, ALargeCopyEndsAtItsLastByte) {
  const Device device({.max_workgroups = 7});
  std::vector<std::uint8_t> model(11 * mebibyte);
  std::ranges::generate(model, std::mt19937(1));
  const Array<std::uint8_t> source = device.upload(model);
  const Array<std::uint8_t> target = device.array<std::uint8_t>(model.size());
  constexpr std::size_t count = 9 * mebibyte + 16 * 300 + 7;
  target.slice(0, count).copy_from(source.slice(512, count));
  model = std::vector(model.begin() + 512, model.begin() + 512 + count);
  model.resize(target.size());
  EXPECT_TRUE(target.read() == model);
}

TYPED_TEST(Arrays, ActLikeAVector) {
  const Device device({.page_bytes = 512, .max_workgroups = 1});
  const Array<TypeParam> array(device);
  std::vector<TypeParam> model;
  for (int step = 0; step < 400; ++step) {
    const std::size_t first = this->below(model.size());
    const std::vector values = this->values(this->below(model.size() - first + 1));
    const std::span part = std::span(model).subspan(first, values.size());
    switch (this->below(8)) {
      case 0:
        model.resize(this->below(1500));
        array.resize(model.size());
        break;
      case 1:
        array.append(values);
        model.insert(model.end(), values.begin(), values.end());
        break;
      case 2:
        array.write(first, values);
        std::ranges::copy(values, part.begin());
        break;
      case 3:
        std::ranges::fill(part, values.empty() ? TypeParam{} : values[0]);
        array.slice(first, part.size()).fill(values.empty() ? TypeParam{} : values[0]);
        break;
      case 4: {
        const std::size_t from = this->below(model.size() - part.size() + 1);
        array.slice(first, part.size()).copy_from(array.slice(from, part.size()));
        if (!part.empty()) std::memmove(part.data(), &model[from], part.size_bytes());
        break;
      }
      case 5: {
        const Words indices = tabulate(values.size(), [&](u32) {
          return static_cast<u32>(this->below(model.size() - first));
        });
        array.slice(first, model.size() - first).scatter(indices, values);
        for (std::size_t i = 0; i < indices.size(); ++i) model[first + indices[i]] = values[i];
        break;
      }
      case 6: array.reserve(this->below(3000)); break;
      default: array.shrink_to_fit();
    }
    ASSERT_EQ(array.read(), model) << "step " << step;
  }
}

TYPED_TEST(Arrays, FollowTheirMirror) {
  for (const u32 block_elements : {1U, 8U}) {
    Mirror<TypeParam> mirror = paged_device().mirror<TypeParam>(0, {block_elements});
    std::vector<TypeParam> model;
    for (int round = 0; round < 25; ++round) {
      for (int resizes = 0; resizes < round % 3; ++resizes) {
        model.resize(this->below(20'000));
        mirror.resize(model.size());
      }
      for (const TypeParam& value : this->values(this->below(round % 2 == 0 ? 8 : 2000))) {
        mirror.push_back(model.emplace_back(value));
        const std::size_t index = this->below(model.size());
        mirror.set(index, model[index] = value);
      }
      mirror.flush();
      ASSERT_EQ(mirror.array().read(), model) << "round " << round;
    }
  }
}

TEST(Array, ChangeCostsWhatChanged) {
  constexpr u64 page = 1 << 20;
  const Device device({.page_bytes = page, .memory_limit = 64 * page});
  const Array<u32> array(device);
  for (u64 size = 1000; size < 4 * page; size += 30'000) array.resize(size);
  EXPECT_LT(device.stats().bytes_copied, page);
  EXPECT_LE(device.stats().peak_bytes_allocated, 4 * array.size() + 2 * page);

  Mirror<u32> mirror = device.mirror<u32>(4 * page);
  for (u32 i = 0; i < 100; ++i) mirror.set(u64{i} * 40'000, i);
  mirror.flush();
  Words few(10);
  mirror.array().read(39'995, few);
  EXPECT_EQ(few[5], 1U);
  EXPECT_EQ(device.stats().bytes_uploaded, 800U);
  EXPECT_EQ(device.stats().bytes_downloaded, 40U);
}

TEST(Array, LargeTransfersPassThroughTheRing) {
  const Device device;
  const Words values = counting(40'000'001);
  const Array<u32> array = device.upload(values);
  array.slice(1, 40'000'000).copy_from(array.slice(0, 40'000'000));
  EXPECT_TRUE(array.slice(1, 40'000'000).read() == counting(40'000'000));
  EXPECT_LE(device.stats().staging_bytes, 256 * mebibyte);
}

TEST(Array, MistakesChangeNothing) {
  const Device device({.memory_limit = 1 << 20});
  const Array<u32> array = device.upload(Words{1, 2, 3});
  const Array<u32> tail = array.slice(1, 2);
  EXPECT_REFUSED(array.resize(1 << 20), "memory limit of 1 MiB");
  EXPECT_REFUSED(array.resize(u64{1} << 32), "over the limit of 4294967295");
  EXPECT_REFUSED(array.write(2, Words{1, 2}), "2 elements from index 2");
  EXPECT_REFUSED(array.scatter(std::vector{0, -1}, Words{8, 9}), "index -1");
  EXPECT_REFUSED(array.scatter(Words{0, 3}, Words{8, 9}), "index 3");
  EXPECT_REFUSED(array.scatter(Words{0}, Words{8, 9}), "1 indices for 2 values");
  EXPECT_REFUSED(tail.resize(1), "a slice");
  EXPECT_REFUSED(std::ignore = array.view<u64>(), "12 bytes");
  EXPECT_REFUSED(device.mirror<u32>(3).set(3, 0), "index 3");
  EXPECT_EQ(array.read(), (Words{1, 2, 3}));
  array.resize(1);
  EXPECT_REFUSED(std::ignore = tail.read(), "has shrunk");
}

TEST(Array, DroppedOnesGiveTheirMemoryBack) {
  const Device device({.memory_limit = 4 << 20});
  for (u32 i = 0; i < 2000; ++i) ASSERT_EQ(device.array<u32>(u64{i} * 100).size(), i * 100);
  EXPECT_LE(device.stats().peak_bytes_allocated, 4U << 20);
}

TEST(Half, RoundsToNearestEven) {
  for (u32 bits = 0; bits <= 0x7c00; ++bits) {
    const auto half = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    ASSERT_EQ(Half(static_cast<float>(half)), half);
  }
  EXPECT_EQ(static_cast<float>(Half(2049)), 2048);
  EXPECT_EQ(static_cast<float>(Half(-2051)), -2052);
}

}  // namespace
}  // namespace quire::test
