"""The signature and docstring of a stage's function, for the function and for its type stub."""

from __future__ import annotations

from ._parameters import Declaration, Parameter

# What every stage's function takes after the stage's own parameters: annotation, default, meaning.
COMMON = {
    "out": ("ArrayT | None", None, "Where to write the result; it may be the image itself."),
    "device": ("str", "auto", "auto, cpu, cuda[:N], opencl[:N] or reference."),
    "axes": ("str | None", None, 'Names the axes, as in "NCHW"; by default HW, HWC or NHWC.'),
    "alpha": ("bool", False, "Whether the last of 2 or 4 channels is opacity."),
    "reproducible": ("bool", False, "Makes float32 results the same on every device."),
}


def annotation_of(parameter: Parameter) -> str:
    number = "int" if "integer" in parameter.takes else "float"
    if parameter.is_matrix:
        text = "ArrayLike | PathLike[str]"
    elif parameter.is_operand:
        text = "ArrayT | float | str | PathLike[str]"
    elif parameter.takes == "text":
        text = "str | PathLike[str]" if parameter.key == "path" else "str"
    elif parameter.is_list:
        text = "float | str | Sequence[float]"
    elif parameter.is_sample_type:
        text = "DTypeLike"
    elif parameter.takes == "true|false":
        text = "bool"
    elif "|" in parameter.takes:
        text = f"Literal{parameter.takes.split('|')}"
    elif parameter.is_pair:
        text = f"{number} | tuple[{number}, {number}]"
    else:
        text = "float | str" if "percentage" in parameter.takes else number
    return text if parameter.required or parameter.default_text else f"{text} | None"


def signature_of(stage: Declaration) -> str:
    """From the opening bracket to the result's type. The first parameter may go by position."""
    own = [
        f"{each.name}: {annotation_of(each)}" + ("" if each.required else f" = {each.default!r}")
        for each in stage.parameters
    ]
    common = [f"{name}: {kind} = {default!r}" for name, (kind, default, _) in COMMON.items()]
    return f"({', '.join(['image: ArrayT', *own[:1], '*', *own[1:], *common])}) -> ArrayT"


def docstring_of(stage: Declaration) -> str:
    dtypes = ", ".join(dtype.name for dtype in stage.dtypes)
    lines = [stage.summary, "", "Args:", f"    image: An array of {dtypes} with 1 to 4 channels."]
    lines += [f"    {each.name}: {each.help}" for each in stage.parameters]
    lines += [f"    {name}: {meaning}" for name, (_, _, meaning) in COMMON.items()]
    return "\n".join(lines)
