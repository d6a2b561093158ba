"""Random kernels that are mostly well typed: every builtin, operator and address space, with every
type, at each stage of evaluation. naga gives a fuzzer no coverage to follow, so this goes wide."""

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

LITERALS = {
    "bool": "true false",
    "i32": "0i 1i -1i 33i 2147483647i i32(-2147483648)",
    "u32": "0u 1u 31u 32u 4294967295u",
    "i64": "0li -1li 5li 9223372036854775807li",
    "u64": "0lu 3lu 18446744073709551615lu",
    "f16": "0h 1h -2h 65504h",
    "f32": "0f .5f -2f 3.4e38f 1e-40f",
    "f64": "0lf .5lf -2lf 1e308lf",
    "integer": "0 1 -1 64 4294967296 (-9223372036854775807-1)",
    "float": "0.0 .5 -2.0 1e30 1e308",
}
ABSTRACT = ("integer", "float")
OPERATORS = "+ - * * / % & | ^ << >> == != < >= && ||"
INDICES = "0 0 i i i32(i) u64(i) i64(i) 0li 0lu known"
SPACES = "var let const private workgroup uniform storage runtime"
FORMS = "{%s} {%s} {%s} if(i==0){%s_return;} {return;%s} if(false){%s} for(var_k=0;k<2;k++){%s}"

_TABLE = (Path(__file__).parents[1] / "src/ir/operations.cpp").read_text()
_SHARED = dict(re.findall(r'auto (\w+) = R?"\(?\s*(\(.*?\))', _TABLE, re.S))
# Each function of values, with the parameters of its first overload.
FUNCTIONS = [
    (name, re.findall(r"[\w<>]+", own or _SHARED[shared]))
    for name, shared, own in re.findall(
        r'"(\w+)",\s+Effect::(?:none|subgroup),\s+(?:takes::(\w+)|"(\(.*?\)))', _TABLE
    )
    if not name.startswith(("texture", "array", "bitcast"))
]


@dataclass(frozen=True)
class Type:
    """`kind` is scalar, vec, mat, array, struct or atomic."""

    kind: str
    scalar: str
    parts: tuple["Type", ...] = ()
    name: str = ""

    def __str__(self) -> str:
        count, abstract = len(self.parts), self.scalar in ABSTRACT
        of = "" if abstract else f"<{self.scalar}>"
        match self.kind:
            case "vec":
                return f"vec{count}{of}"
            case "mat":
                return f"mat{count}x{len(self.parts[0].parts)}{of}"
            case "array":
                return "array" if abstract else f"array<{self.parts[0]}, {count}>"
            case "atomic":
                return f"atomic{of}"
        return self.name or self.scalar


def plain(scalar: str, count: int = 1) -> Type:
    one = Type("scalar", scalar)
    return one if count == 1 else Type("vec", scalar, (one,) * count)


class Generator(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.module: list[str] = []
        self.body: list[str] = []
        # How often a value hides behind a name of each stage.
        self.stages = self.word("const const override var let const,override,var,let").split(",")

    def word(self, words: str) -> str:
        return self.choice(words.split())

    def type(self, depth: int, scalar: str = "", atomics: bool = False) -> Type:
        own = scalar or self.word("bool i32 u32 u32 f32 f32 f16 f64 i64 u64")
        kind = self.word("scalar vec vec mat" + " array array struct struct" * depth)
        if atomics and self.random() < 0.2:
            return Type("atomic", self.word("i32 u32"))
        if kind == "mat" and own.startswith("f"):
            return Type(kind, own, (plain(own, self.randint(2, 4)),) * self.randint(2, 4))
        if kind == "array":
            element = self.type(depth - 1, scalar, atomics)
            return Type(kind, element.scalar, (element,) * self.randint(1, 3))
        if kind != "struct":
            return plain(own, self.randint(2, 4) if kind == "vec" else 1)
        parts = tuple(self.type(depth - 1, "", atomics) for _ in range(self.randint(1, 3)))
        layouts = ["", "", "", "@align(256)", "@size(259)"]
        members = [f"{self.choice(layouts)} m{i}: {part}" for i, part in enumerate(parts)]
        name = f"S{len(self.module)}"
        self.module.append(f"struct {name} {{ {', '.join(members)} }}")
        return Type(kind, "", parts, name)

    def named(self, stage: str, value: str) -> str:
        name = f"x{len(self.module)}_{len(self.body)}"
        (self.body if stage in ("var", "let") else self.module).append(f"{stage} {name} = {value};")
        return name

    def value(self, type: Type) -> str:
        way, count = self.random(), len(type.parts)
        if way < 0.15 and type.scalar not in ABSTRACT:
            text = self.choice([f"{type}()", f"array<{type}, 2>()[1]"])
        elif not type.parts:
            text = self.word(LITERALS[type.scalar])
        elif type.kind == "vec" and way < 0.6:
            first = replace(type, parts=type.parts[1:]) if count > 2 else type.parts[0]
            pieces = [first, type.parts[0]] if way < 0.4 else type.parts[:1]
            text = f"{type}({', '.join(map(self.value, pieces))})"
        else:
            text = f"{type}({', '.join(map(self.value, type.parts))})"
        stage = self.choice(self.stages)
        hides = self.random() < 0.4 and (stage != "override" or not type.parts)
        return self.named(stage, text) if hides else text

    def expression(self, depth: int, usual: Type) -> str:
        if depth == 0:
            odd = self.random() < 0.1
            return self.value(self.type(1, self.choice(list(LITERALS))) if odd else usual)
        way = self.random()
        first = self.expression(depth - 1, usual)
        count = len(usual.parts) if usual.kind == "vec" else 1
        if way < 0.55:
            name, parameters = self.choice(FUNCTIONS)
            fixed = {"bool": plain("bool", count), "I": plain("i32", count), "u32": plain("u32")}
            rest = [self.expression(0, fixed.get(each, usual)) for each in parameters[1:]]
            member = self.word(".fract .exp .whole") if name in ("frexp", "modf") else ""
            return f"{name}({', '.join([first, *rest])}){member}"
        if way < 0.75:
            operator = self.word(OPERATORS)
            right = plain("u32", count) if operator in ("<<", ">>") else usual
            return f"({first} {operator} {self.expression(self.randrange(depth), right)})"
        other = plain(self.type(0).scalar, self.choice([count, count, 2]))
        forms = [f"({self.word('- ! ~')} {first})", f"{other}({first})", f"({first}).yx"]
        return self.choice(
            [*forms, f"bitcast<{other}>({first})", f"({first})[{self.word(INDICES)}]"]
        )

    def variable(self) -> tuple[str, Type, str]:
        """Its name, its type and its address space."""
        space = self.word(SPACES)
        type = self.type(self.randint(0, 3), "", space in ("workgroup", "storage", "runtime"))
        if space in ("var", "let", "const"):
            return self.named(space, self.value(type)), type, "function"
        name, spelled = f"g{len(self.module)}", str(type)
        if space == "runtime":
            space, spelled, type = "storage", f"array<{type}>", Type("array", type.scalar, (type,))
        numbers = f"@group(0) @binding({len(self.module)})" * (space in ("uniform", "storage"))
        access = ", read_write" * (space == "storage")
        self.module.append(f"{numbers} var<{space}{access}> {name}: {spelled};")
        return name, type, space

    def part(self, place: str, type: Type) -> tuple[str, Type]:
        while type.parts and self.random() < 0.7:
            number = self.randrange(len(type.parts))
            place += f".m{number}" if type.kind == "struct" else f"[{self.word(INDICES)}]"
            type = type.parts[number]
        return place, type

    def access(self) -> str:
        name, whole, space = self.variable()
        place, type = self.part(name, whole)
        if type.kind == "atomic":
            call = self.word(
                "atomicAdd(&%s,1) atomicCompareExchangeWeak(&%s,0,1) workgroupUniformLoad(&%s)"
            )
            return f"var r = {call % place};"
        match self.word("load load store store update switch pointer"):
            case "store":
                return f"{place} = {self.value(type)};"
            case "update":
                return f"{place} {self.word('+ - * / % & |')}= {self.value(type)};"
            case "switch":
                return f"switch {place} {{ case 0, 1: {{}} default: {{}} }}"
            case "pointer":
                function, access = f"f{len(self.module)}", ", read_write" * (space == "storage")
                head = f"fn {function}(p: ptr<{space}, {type}{access}>, i: u32, known: i32)"
                self.module.append(f"{head} {{ var r = {self.part('(*p)', type)[0]}; }}")
                return f"{function}(&{place}, i, known);"
        return f"let copy = {place}; var r = {self.part('copy', type)[0]};"


def kernel(seed: int) -> str:
    generator = Generator(seed)
    if seed % 2:
        statement = generator.word(FORMS).replace("_", " ") % generator.access()
    else:
        usual = generator.type(0, generator.choice(list(LITERALS)))
        value = generator.expression(generator.choice([1, 1, 2, 3]), usual)
        statement = f"var r = {generator.named(generator.word('let var const'), value)};"
    head = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {"
    lines = ["enable f16;", *generator.module, head, "let known = 1;", *generator.body, statement]
    return "\n".join(lines) + "\n}\n"
