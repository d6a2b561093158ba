// The rules of a reduction or a scan, wherever its values and its results are.

#include "primitives/levels.hpp"
#include "support/host_memory.hpp"

namespace quire {

namespace primitives {

namespace {

using detail::Fold;

Operator operator_for(const Device& device, const Fold& fold, Element element) {
  if (fold.source)
    return operator_of_user(device, *fold.source, element, fold.scan == Scan::exclusive);
  return built_in(fold.reduction, number_in(device, element, fold.scan ? "a scan" : "a reduction"));
}

/// A call that keeps the rules, for values of `bytes` in all.
class Folding {
 public:
  Folding(const Device& device, const Fold& fold, Element element, u64 bytes, bool on_host)
      : recipe(device),
        tiler(recipe.device(), operator_for(device, fold, element), fold.scan.has_value(), on_host),
        scan_(fold.scan),
        is_users_(fold.source.has_value()) {
    if (bytes % element.bytes != 0)
      fail("{} bytes are not a whole number of {}", bytes, plan::describe(element));
    const u64 count = bytes / element.bytes;
    const auto [outer, length, inner] = detail::lines_of(fold.axis, count);
    const Operator& op = tiler.op();
    const u32 components = element.bytes / op.item.bytes;
    lines = {outer, length, checked_product(inner, components)};
    answer =
        op.answer == op.item ? element : Element{components * op.answer.bytes, op.answer.scalar};
    answers = scan_ ? count : outer * inner;

    const bool finds_position = !is_users_ && fold.reduction >= Reduction::argmin;
    if (length == 0 && !scan_ && (is_users_ || fold.reduction != Reduction::sum))
      fail("an empty array has no {}", is_users_ ? "reduction" : "min or max");
    const u64 most = std::max(lines.items(), lines.count());
    if (most > u32_max && (!on_host || !lines.is_list() || finds_position))
      fail("{} numbers are over the limit of {} for this primitive", most, u32_max);
  }

  /// `result` has `answers`, and is zeros already if it is on the host.
  Future<> run(Data source, Data result) {
    if (lines.items() == 0) {
      if (result.is_on_device()) recipe.clear(result.view);
      return recipe.run();
    }
    split(source, tiler.op().item);
    split(result, tiler.op().answer);
    if (!source.is_on_device() && lines.is_list())
      return stream_list(recipe.device(), tiler, lines, source.host, result.host, scan_);
    if (scan_) {
      add_scan(recipe, tiler, lines, source, result, *scan_);
    } else {
      add_reduction(recipe, tiler, lines, source, result);
    }
    return recipe.run();
  }

  /// The last kernel writes a device array's results straight to the host, which spares a copy.
  Future<detail::Bytes> run_for_bytes(const Data& source) {
    const auto bytes = std::make_shared<detail::Bytes>(detail::host_size(answers * answer.bytes));
    const Future<> done = run(source, HostArray::of(*bytes, bytes));
    return (source.is_on_device() ? done : detail::Access::stoppable(done)).transform([bytes] {
      return *bytes;
    });
  }

  Recipe recipe;
  Tiler tiler;
  Lines lines{};
  /// The results, as the caller sees them.
  Element answer;
  u64 answers = 0;

 private:
  /// Our kernels take a number as whatever has its bits. A user's records are checked by the job.
  void split(Data& data, Element part) const {
    data.view.element = data.host.element = is_users_ ? part : Element{part.bytes};
  }

  std::optional<Scan> scan_;
  bool is_users_;
};

Folding folding_of(const AnyArray& values, const Fold& fold) {
  return {values.device(), fold, values.element(), values.size() * values.element().bytes, false};
}

void check_output(const HostArray& values, const HostArray& out) {
  if (out.element != values.element) {
    fail("the output holds {}, but the values are {}", plan::describe(out.element),
         plan::describe(values.element));
  }
  if (out.bytes != values.bytes) {
    fail("the output has {} elements for {} values", out.bytes / out.element.bytes,
         values.bytes / out.element.bytes);
  }
  // Results could land on values that are still to be read.
  if (overlap(values, out) && values.address != out.address)
    fail("the output overlaps the values; it must be the same memory, or apart from them");
}

void check_one_word(Element element, Reduction reduction) {
  const bool is_one = element.scalar != Scalar::none && element.bytes == bytes_of(element.scalar);
  if (!is_one || (element.bytes != 4 && reduction < Reduction::argmin))
    fail("a reduction to one word takes u32, i32 or f32, not {}", plan::describe(element));
}

}  // namespace

}  // namespace primitives

Axis::Axis(std::span<const std::uint64_t> shape, int axis) : lengths_({1, 1, 1}) {
  const auto axes = static_cast<int>(shape.size());
  if (axis < -axes || axis >= axes) fail("axis {} is out of range for {} axes", axis, axes);
  if (axis < 0) axis += axes;
  for (int i = 0; i < axes; ++i) {
    u64& length = (*lengths_)[i < axis ? 0 : i == axis ? 1 : 2];
    length = checked_product(length, shape[static_cast<std::size_t>(i)]);
  }
}

std::array<std::uint64_t, 3> detail::lines_of(const Axis& axis, std::uint64_t count) {
  const auto [outer, length, inner] = axis.lengths_.value_or(std::array<u64, 3>{1, count, 1});
  const u64 wanted = checked_product(checked_product(outer, inner), length);
  if (wanted != count) fail("the shape has {} elements, but the array has {}", wanted, count);
  return {outer, length, inner};
}

Future<AnyArray> detail::fold(const AnyArray& values, const Fold& fold) {
  primitives::Folding folding = primitives::folding_of(values, fold);
  const AnyArray result = folding.recipe.result(folding.answers, folding.answer);
  return folding.run(folding.recipe.view(values), folding.recipe.view(result)).transform([result] {
    return result;
  });
}

Future<detail::Bytes> detail::fold_to_host(const AnyArray& values, const Fold& fold) {
  primitives::Folding folding = primitives::folding_of(values, fold);
  return folding.run_for_bytes(folding.recipe.view(values));
}

Future<detail::Bytes> detail::fold_to_host(const Device& device, const HostArray& values,
                                           const Fold& fold) {
  return primitives::Folding(device, fold, values.element, values.bytes, true)
      .run_for_bytes(values);
}

Future<> detail::scan_on_host(const Device& device, const HostArray& values, const HostArray& out,
                              const Fold& fold) {
  primitives::Folding folding(device, fold, values.element, values.bytes, true);
  primitives::check_output(values, out);
  return Access::stoppable(folding.run(values, out));
}

Future<std::uint32_t> reduce_async(const AnyArray& values, Reduction reduction) {
  primitives::check_one_word(values.element(), reduction);
  return detail::one<u32>(detail::fold_to_host(values, {reduction}));
}

Future<AnyArray> scan_async(const AnyArray& values, Scan scan) {
  return detail::fold(values, {.scan = scan});
}

}  // namespace quire
