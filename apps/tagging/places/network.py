"""The text model's network: a BERT encoder, built for ONNX Runtime from its safetensors file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from apps.tagging.places.mapped_network import EPSILON, HEADS, LAYERS, WIDTH

CONTRIB = "com.microsoft"  # ONNX Runtime's own operators.
STEP = np.array(1 / 127, np.float32)  # Between two 8-bit values, as a share of the largest.
ZERO = np.array(128, np.uint8)


class Network:
    def __init__(self, path: Path) -> None:
        file = safe_open(path, "numpy")
        # Four fifths of the file, of which only the rows that are asked for are read.
        self._words = file.get_slice("embeddings.word_embeddings.weight")
        self._positions = (
            file.get_tensor("embeddings.position_embeddings.weight")
            + file.get_tensor("embeddings.token_type_embeddings.weight")[0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Without this, 8-bit products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            _Graph(file.get_tensor).serialise(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, ids: NDArray[np.integer]) -> NDArray[np.float32]:
        """Turn (text, token) ids into the mean of each text's token vectors, as (text, WIDTH)."""
        words = np.concatenate([self._words[row : row + 1] for row in ids.ravel().tolist()])
        tokens = words.reshape(*ids.shape, WIDTH) + self._positions[: ids.shape[1]]
        return self._session.run(None, {"tokens": tokens})[0].mean(axis=1)


class _Graph:
    """Each method adds nodes, given the names of their inputs, and returns that of its output."""

    def __init__(self, tensor: Callable[[str], NDArray[np.float32]]) -> None:
        self._tensor = tensor
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialise(self) -> bytes:
        x = self._normalised("tokens", "embeddings")
        for layer in range(LAYERS):
            x = self._layer(x, f"encoder.layer.{layer}")
        first, last = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["text", "token", WIDTH])
            for name in ("tokens", x)
        )
        graph = helper.make_graph(self._nodes, "bert", [first], [last], self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _layer(self, x: str, name: str) -> str:
        rounded = self._rounded(x)
        parts = [
            self._linear(*rounded, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self._node("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=HEADS)
        x = self._output(x, attended, f"{name}.attention.output")
        hidden = self._linear(*self._rounded(x), f"{name}.intermediate.dense")
        return self._output(x, self._node("Gelu", hidden), f"{name}.output")

    def _output(self, skipped: str, x: str, name: str) -> str:
        x = self._linear(*self._rounded(x), f"{name}.dense")
        return self._normalised(self._node("Add", skipped, x), name)

    def _rounded(self, x: str) -> tuple[str, str]:
        """Return each token in 8 bits, and the peak by which it was divided.

        ONNX Runtime's own quantisation takes one peak for a whole batch, which would make a text's
        vector depend on its neighbours.
        """
        peak = self._node("ReduceMax", self._node("Abs", x), np.array([-1]))
        return self._node("QuantizeLinear", self._node("Div", x, peak), STEP, ZERO), peak

    def _linear(self, rounded: str, peak: str, name: str) -> str:
        weights = self._tensor(f"{name}.weight").T
        steps = np.abs(weights).max(axis=0) * STEP
        integers = np.rint(weights / steps).astype(np.int8)
        products = self._node(
            "MatMulIntegerToFloat", rounded, integers, STEP, steps, ZERO, domain=CONTRIB
        )
        return self._node("Add", self._node("Mul", products, peak), self._tensor(f"{name}.bias"))

    def _normalised(self, x: str, name: str) -> str:
        scale, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", x, scale, bias, epsilon=EPSILON)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
