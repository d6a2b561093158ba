#include "ir/signature.hpp"

#include <algorithm>

namespace quire::ir {

namespace {

class SignatureParser {
 public:
  explicit SignatureParser(std::string_view text) : rest_(text) {}

  std::vector<Signature> signatures() {
    std::vector<Signature> all;
    for (skip_blanks(); !rest_.empty(); skip_blanks()) all.push_back(signature());
    return all;
  }

 private:
  using Form = TypePattern::Form;
  using Wrapper = TypePattern::Wrapper;

  Signature signature() {
    const std::string_view start = rest_;
    Signature parsed;
    expect("(");
    while (!take(")")) {
      if (!parsed.parameters.empty()) expect(",");
      if (!skip_name_is_optional()) ++parsed.required_count;
      parsed.parameters.push_back(type());
    }
    if (take("->")) parsed.result = type();
    if (take("where T:")) parsed.generic_scalars = scalars();
    parsed.text = start.substr(0, start.size() - rest_.size());
    return parsed;
  }

  /// Passes a parameter's name, if it has one, and says whether it ends in `?`.
  bool skip_name_is_optional() {
    const std::string_view start = rest_;
    word();
    if (take("?:")) return true;
    if (!take(":")) rest_ = start;
    return false;
  }

  TypePattern type() {
    if (take("ptr<")) return pointer();
    if (take("frexp_result<")) return wrapped(Wrapper::frexp);
    if (take("modf_result<")) return wrapped(Wrapper::modf);
    if (take("exchange_result<")) return wrapped(Wrapper::exchange);
    if (take("texture_")) return textures();
    if (take("sampler_comparison")) return {.form = Form::comparison_sampler};
    if (take("sampler")) return {.form = Form::sampler};
    if (take("array<...>")) return {.form = Form::runtime_array};
    if (take("V")) return {.form = Form::constructible};
    if (take("any_of_equal_size")) return {.form = Form::target};
    if (take("atomic")) return holding_scalar({.form = Form::atomic});
    if (take("vec")) return holding_scalar({.form = Form::vector, .rows = word().at(0)});
    if (take("mat")) {
      const std::string_view sizes = word();
      return holding_scalar({.form = Form::matrix, .columns = sizes.at(0), .rows = sizes.at(2)});
    }
    return with_scalar({.form = Form::scalar});
  }

  TypePattern pointer() {
    const u32 spaces = choice_of(Space::handle);
    expect(",");
    TypePattern pattern = type();
    pattern.spaces = spaces;
    return with_access(pattern);
  }

  TypePattern wrapped(Wrapper wrapper) {
    TypePattern pattern = type();
    pattern.wrapper = wrapper;
    expect(">");
    return pattern;
  }

  TypePattern textures() {
    TypePattern pattern{.form = Form::texture, .textures = bit_of(texture())};
    while (take("|")) {
      expect("texture_");
      pattern.textures |= bit_of(texture());
    }
    return take("<") ? with_access(with_scalar(pattern)) : pattern;
  }

  Texture texture() {
    if (take("external")) return {.kind = Texture::Kind::external};
    Texture parsed;
    if (take("depth_")) parsed.kind = Texture::Kind::depth;
    if (take("storage_")) parsed.kind = Texture::Kind::storage;
    parsed.multisampled = take("multisampled_");
    if (take("1d")) {
      parsed.shape = Texture::Shape::d1;
    } else if (take("3d")) {
      parsed.shape = Texture::Shape::d3;
    } else if (take("cube")) {
      parsed.shape = Texture::Shape::cube;
    } else {
      expect("2d");
    }
    parsed.arrayed = take("_array");
    return parsed;
  }

  /// Ends a template list.
  TypePattern with_access(TypePattern pattern) {
    if (take(",")) pattern.accesses = choice_of(Access::read_write);
    expect(">");
    return pattern;
  }

  TypePattern holding_scalar(TypePattern pattern) {
    expect("<");
    pattern = with_scalar(pattern);
    expect(">");
    return pattern;
  }

  TypePattern with_scalar(TypePattern pattern) {
    pattern.is_generic = take("T");
    if (!pattern.is_generic) pattern.scalars = scalars();
    return pattern;
  }

  u32 scalars() {
    constexpr u32 numeric = every_scalar & ~bit_of(Scalar::boolean);
    using Named = std::pair<std::string_view, u32>;
    static constexpr std::array sets{
        Named{"numeric", numeric},
        Named{"floating", scalars_where(is_float)},
        Named{"integral", scalars_where(is_integer)},
        Named{"signed", numeric & ~scalars_where(is_unsigned)},
        Named{"AbstractInt", bit_of(Scalar::abstract_int)},
        Named{"AbstractFloat", bit_of(Scalar::abstract_float)},
        Named{"bool", bit_of(Scalar::boolean)},
        Named{"i32", bit_of(Scalar::i32)},
        Named{"u32", bit_of(Scalar::u32)},
        Named{"f32", bit_of(Scalar::f32)},
    };
    const u32 excluded = take("concrete") ? scalars_where(is_abstract) : 0;
    u32 chosen = 0;
    do {
      const auto found = std::ranges::find(sets, word(), &Named::first);
      if (found == sets.end()) reject();
      chosen |= found->second;
    } while (take("|"));
    return chosen & ~excluded;
  }

  /// Names of an enum's values, with `|` between them.
  template <class Enum>
  u32 choice_of(Enum last) {
    u32 chosen = 0;
    do {
      const std::string_view name = word();
      u32 value = 0;
      while (name_of(static_cast<Enum>(value)) != name) {
        if (value++ == static_cast<u32>(last)) reject();
      }
      chosen |= 1U << value;
    } while (take("|"));
    return chosen;
  }

  std::string_view word() {
    skip_blanks();
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" \n(),<>|:?"));
    rest_.remove_prefix(found.size());
    return found;
  }

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) reject();
  }

  void skip_blanks() {
    while (rest_.starts_with(' ') || rest_.starts_with('\n')) rest_.remove_prefix(1);
  }

  [[noreturn]] void reject() const {
    fail(Error::Kind::internal, "a signature is malformed before '{}'", rest_);
  }

  std::string_view rest_;
};

}  // namespace

std::span<const Signature> signatures_of(Op op) {
  static const auto parsed = [] {
    std::array<std::vector<Signature>, op_count> all;
    for (std::size_t i = 0; i < op_count; ++i) {
      all[i] = SignatureParser(signature_text_of(static_cast<Op>(i))).signatures();
    }
    return all;
  }();
  return parsed[static_cast<std::size_t>(op)];
}

}  // namespace quire::ir
