"""Reading a musicnn checkpoint: float32 tensors, end to end in the order of their names."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from apps.tagging.taggers.base import Floats

# (time, band, filter) of each convolution. The last three read channels in place of bands.
CONVOLUTIONS = [
    (7, 38, 204),
    (7, 67, 204),
    (128, 1, 51),
    (64, 1, 51),
    (32, 1, 51),
    (7, 561, 64),
    (7, 64, 64),
    (7, 64, 64),
]
DENSE_LAYERS = [(1506, 200), (200, 50)]
NORMALISED_CHANNELS = [1, *(filters for *_, filters in CONVOLUTIONS), 1506, 200]
VARIANCE_FLOOR = 1e-3


@dataclass(frozen=True)
class Normalisation:
    """A trained batch normalisation, which is `x * scale + shift` for each channel."""

    scale: Floats
    shift: Floats

    def __call__(self, x: Floats) -> Floats:
        return x * self.scale + self.shift


@dataclass(frozen=True)
class Layer:
    """`after(relu(x @ kernel + bias))`, with the filters on the kernel's last axis."""

    kernel: Floats
    bias: Floats
    after: Normalisation

    @property
    def at_rest(self) -> Floats:
        """The output for an input of zeros."""
        return self.activate(np.zeros_like(self.bias))

    def activate(self, products: Floats) -> Floats:
        return self.after(np.maximum(products + self.bias, 0))

    def only(self, filters: np.ndarray) -> "Layer":
        after = Normalisation(self.after.scale[filters], self.after.shift[filters])
        return Layer(self.kernel[..., filters], self.bias[filters], after)


@dataclass(frozen=True)
class Checkpoint:
    before: Normalisation
    timbral: list[Layer]
    temporal: list[Layer]
    middle: list[Layer]
    pooled: Normalisation
    hidden: Layer
    output_kernel: Floats
    output_bias: Floats

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        tensors = _tensors(content)

        def normalisation(index: int) -> Normalisation:
            name = _name("batch_normalization", index)
            deviation = np.sqrt(tensors[f"{name}/moving_variance"] + VARIANCE_FLOOR)
            scale = tensors[f"{name}/gamma"] / deviation
            shift = tensors[f"{name}/beta"] - scale * tensors[f"{name}/moving_mean"]
            return Normalisation(scale, shift)

        def layer(name: str, after: Normalisation) -> Layer:
            return Layer(tensors[f"{name}/kernel"], tensors[f"{name}/bias"], after)

        layers = [layer(_name("conv2d", i), normalisation(i + 1)) for i in range(len(CONVOLUTIONS))]
        return cls(
            before=normalisation(0),
            timbral=layers[:2],
            temporal=layers[2:5],
            middle=layers[5:],
            pooled=normalisation(9),
            hidden=layer("dense", normalisation(10)),
            output_kernel=tensors["dense_1/kernel"],
            output_bias=tensors["dense_1/bias"],
        )


def _tensors(content: bytes) -> dict[str, Floats]:
    numbers = np.frombuffer(content, "<f4")
    shapes = dict(sorted(_shapes().items()))
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    return {
        name: part.reshape(shapes[name]).astype(np.float32)
        for name, part in zip(shapes, np.split(numbers, ends[:-1]), strict=True)
    }


def _shapes() -> dict[str, tuple[int, ...]]:
    """Name everything in the file, with the optimiser's state that lies between the weights."""
    trained: dict[str, tuple[int, ...]] = {}
    others: dict[str, tuple[int, ...]] = {"beta1_power": (), "beta2_power": ()}
    for kind, kernels in (("conv2d", CONVOLUTIONS), ("dense", DENSE_LAYERS)):
        for index, shape in enumerate(kernels):
            name = _name(kind, index)
            trained |= {f"{name}/kernel": shape, f"{name}/bias": shape[-1:]}
    for index, channels in enumerate(NORMALISED_CHANNELS):
        name = _name("batch_normalization", index)
        trained |= {f"{name}/{part}": (channels,) for part in ("beta", "gamma")}
        others |= {f"{name}/moving_{part}": (channels,) for part in ("mean", "variance")}
    slots = ("", "/Adam", "/Adam_1")
    return others | {name + slot: shape for name, shape in trained.items() for slot in slots}


def _name(kind: str, index: int) -> str:
    return f"{kind}_{index}" if index else kind
